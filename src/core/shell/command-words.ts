const TOKEN = /([;&|()\n`])|(>>?\s*)?(?:"([^"\n]*)"|'([^'\n]*)'|([^\s;&|<>()`"']+))/g;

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
  const uncommented = command.replace(/^\s*#.*$/gm, '').replace(/"(\$\{?WORKFLOW_DIR\}?)"\//g, '$1/');
  let program: string | undefined;
  for (const [, separator, redirect, double, single, bare] of uncommented.matchAll(TOKEN)) {
    const word = double ?? single ?? bare ?? '';
    if (separator) program = undefined;
    if (separator || redirect || program === 'tee') continue;
    if (program === 'cd') entered.push(word);
    program ??= word;
    for (const part of [word, word.slice(word.indexOf('=') + 1), ...(bare ? [] : word.split(/[\s;&|<>()`"']+/))])
      read.add(part);
  }
  read.delete('');
  return { read: [...read], entered };
}

const WORD_OR_SEPARATOR = /([;&|()\n`])|(\d?>>?&?\s*)?((?:"[^"\n]*"|'[^'\n]*'|[^\s;&|<>()`"'])+)/g;

/**
 * Splits shell source into commands and their words, including commands inside `$(…)`. Quotes and the targets of `>`
 * are removed.
 */
export function simpleCommands(source: string): string[][] {
  const commands: string[][] = [[]];
  const inner: string[][] = [];
  for (const [, separator, redirect, word = ''] of source.replace(/^\s*#.*$|\\\n/gm, '').matchAll(WORD_OR_SEPARATOR)) {
    if (separator) commands.push([]);
    else if (!redirect) commands.at(-1)?.push(word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
    if (word.includes('$(')) inner.push(...simpleCommands(word.slice(word.indexOf('$(') + 2)));
  }
  return [...commands, ...inner].filter((words) => words.length > 0);
}

/** Quotes a word for a shell, if it needs quoting. */
export function shellWord(word: string): string {
  return /^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
