/** What a reader cannot see, and what moves or reorders the text around it. */
export const HIDDEN = /(?![\t\n])[\p{Cc}\u200b\u2028-\u202e\u2060-\u2069\u{e0000}-\u{e007f}]/gu;

/** Spells those characters out for a page, so that what is signed is what was read. A return hides nothing there. */
export function reveal(text: string): string {
  return text.replace(HIDDEN, (character) =>
    character === '\r' ? character : `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
