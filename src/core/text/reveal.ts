/** Characters that are invisible, or that move or reorder the text around them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is meant to find them, apart from tabs and line feeds
export const HIDDEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\u{e0000}-\u{e007f}]/gu;

/**
 * Shows each hidden character as its code point, so that a person sees all that they approve. A carriage return hides
 * nothing on a web page, so it stays.
 */
export function reveal(text: string): string {
  return text.replace(HIDDEN, (character) =>
    character === '\r' ? character : `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
