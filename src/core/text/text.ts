interface Decoded {
  text: string;
  /** The bytes were not Unicode, and were read as Windows-1252. */
  guessed: boolean;
}

/** Reads text as editors save it: UTF-8 or UTF-16, with or without a BOM, with any line ending. */
export function decodeText(bytes: Uint8Array): Decoded {
  const read = (encoding: string, fatal: boolean): string =>
    new TextDecoder(encoding, { fatal }).decode(bytes).replace(/\r\n?/g, '\n');
  try {
    return { text: read(unicodeEncoding(bytes), true), guessed: false };
  } catch {
    return { text: read('windows-1252', false), guessed: true };
  }
}

export function unicodeEncoding([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}
