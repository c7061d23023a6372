const COMMENT_OR_CONTINUATION = /^\s*#.*$|\\\n/gm;
const TOKEN = /([;&|()\n`])|(\d?>>?&?\s*)?((?:"[^"\n]*"|'[^'\n]*'|[^\s;&|<>()`"'])+)/g;

export interface ShellToken {
  /** A `separator` ends a command, and a `redirect` is the word after `>` or `>>`. */
  type: 'word' | 'redirect' | 'separator';
  /** The token as it was written, with its quotes. */
  text: string;
}

/**
 * Splits shell source into tokens. It never rejects its input, because it is also used to find paths in prompts and in
 * scripts of other languages.
 */
export function* shellTokens(source: string): Generator<ShellToken> {
  for (const [, separator, redirect, word = ''] of source.replace(COMMENT_OR_CONTINUATION, '').matchAll(TOKEN))
    yield separator ? { type: 'separator', text: separator } : { type: redirect ? 'redirect' : 'word', text: word };
}
