import { shellTokens } from './tokens.ts';

/** One quoted or unquoted part of a word. `--in="a b"` has two. */
const WORD_PART = /"([^"]*)"|'([^']*)'|([^"']+)/g;

export interface CommandWords {
  /** Every word that could be a path that is read: quoted or not, inside quotes, or after `--flag=`. */
  read: string[];
  /** The folders that `cd` enters. A later relative path may start from any of them. */
  entered: string[];
}

/** The words of a shell command that could be paths. Files that it only writes, with `>` or `tee`, are left out. */
export function wordsOf(command: string): CommandWords {
  const read = new Set<string>();
  const entered: string[] = [];
  let program: string | undefined;
  for (const token of shellTokens(command.replace(/"(\$\{?WORKFLOW_DIR\}?)"\//g, '$1/'))) {
    if (token.type === 'separator') program = undefined;
    if (token.type !== 'word') continue;
    for (const [, double, single, bare] of token.text.matchAll(WORD_PART)) {
      if (program === 'tee') break;
      const word = double ?? single ?? bare ?? '';
      if (program === 'cd') entered.push(word);
      program ??= word;
      for (const part of [word, word.slice(word.indexOf('=') + 1), ...(bare ? [] : word.split(/[\s;&|<>()`"']+/))])
        read.add(part);
    }
  }
  read.delete('');
  return { read: [...read], entered };
}

/**
 * Splits shell source into commands and their words, including commands inside `$(…)`. Quotes and the targets of `>`
 * are removed.
 */
export function simpleCommands(source: string): string[][] {
  const commands: string[][] = [[]];
  const inner: string[][] = [];
  for (const { type, text } of shellTokens(source)) {
    if (type === 'separator') commands.push([]);
    if (type === 'word') commands.at(-1)?.push(unquoted(text));
    if (text.includes('$(')) inner.push(...simpleCommands(text.slice(text.indexOf('$(') + 2)));
  }
  return [...commands, ...inner].filter((words) => words.length > 0);
}

/** The files that shell source writes with `>` or `>>`. */
export function redirectTargets(source: string): string[] {
  return [...shellTokens(source)].flatMap(({ type, text }) => (type === 'redirect' ? unquoted(text) : []));
}

function unquoted(word: string): string {
  return word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
}

/** Quotes a word for a shell, if it needs quoting. */
export function shellWord(word: string): string {
  return /^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
