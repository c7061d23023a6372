import type { Problem } from '../yaml/problem.ts';

const ASSIGNMENT = /^\s*(?:export\s+)?([A-Za-z_][\w.-]*)\s*=(.*)$/s;
const QUOTED = /^(?:"((?:\\.|[^"\\])*)"|'([^']*)')[ \t]*(?:#[^\n]*)?(?=\n|$)/s;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', $: '$' };

/**
 * Reads `NAME=value` lines. The libraries for this cut an unquoted value at any `#`, and skip a line that they cannot
 * read. Either would silently give a step the wrong secret.
 */
export function parseDotenv(file: string, text: string): { values: Map<string, string>; problems: Problem[] } {
  const values = new Map<string, string>();
  const problems: Problem[] = [];
  const lines = text.split('\n');
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (/^\s*(#|$)/.test(line)) continue;
    // No message quotes the line, which may be a secret.
    const skip = (message: string): number =>
      problems.push({ file, line: index + 1, column: 1, severity: 'warning', rule: 'dotenv', message });
    const [, name, afterSign = ''] = ASSIGNMENT.exec(line) ?? [];
    const rest = afterSign.trimStart();
    if (!name) skip('This line is not an assignment, so it is not read.\nWrite NAME=value, or start it with #.');
    else if (/^[‘“].*[’”]/.test(rest))
      skip(`The quotes around ${name} are curly, so it is not read.\nRetype them as straight ones.`);
    else if (!/^["']/.test(rest)) values.set(name, afterSign.split(/[ \t]#/)[0]?.trim() ?? '');
    else {
      const [whole, double, single] =
        QUOTED.exec(rest) ?? QUOTED.exec([rest, ...lines.slice(index + 1, index + 500)].join('\n')) ?? [];
      if (whole === undefined)
        skip(`The quotes around ${name} do not match, so it is not read.\nClose them, and put nothing after.`);
      else values.set(name, single ?? double?.replace(/\\(.)/gs, (pair, letter) => ESCAPES[letter] ?? pair) ?? '');
      index += (whole ?? '').split('\n').length - 1;
    }
  }
  return { values, problems };
}
