import type { Style } from './style.ts';
import { safe } from './text.ts';

/**
 * Prefixes every line with a bar, so that content under review cannot imitate a question, an option or other output of
 * ours.
 */
export function quoteBlock(text: string, style: Style, { isDiff }: { isDiff: boolean }): string {
  const body = safe(text).replace(/\n$/, '').split('\n');
  return body.map((line) => `${style.dim('│')} ${isDiff ? paintDiff(line, style) : line}`).join('\n');
}

function paintDiff(line: string, style: Style): string {
  if (/^(diff --git |index |--- [a/]|\+\+\+ [b/])/.test(line)) return style.bold(line);
  if (line.startsWith('@@')) return style.cyan(line);
  return line.startsWith('+') ? style.green(line) : line.startsWith('-') ? style.red(line) : line;
}
