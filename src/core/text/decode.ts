/** With `fatal`, damaged UTF-16 throws. Without it, each damaged character is read as U+FFFD. */
type Options = { fatal?: boolean };

/** Reads text as editors and spreadsheets save it. The result has no BOM, and every line ends in `\n`. */
export function decodeText(bytes: Uint8Array, options?: Options): string {
  return decodeVerbatim(bytes, options)
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
}

/** Like `decodeText`, but the BOM and the line endings stay as they are. */
export function decodeVerbatim(bytes: Uint8Array, options?: Options): string {
  const encoding = encodingOf(bytes);
  // Unless it is streaming, Node 20 reads Windows-1252 as Latin-1, which turns "€" into a control character.
  return new TextDecoder(encoding, { ...options, ignoreBOM: true }).decode(bytes, {
    stream: encoding === 'windows-1252',
  });
}

/** UTF-16 is recognised as the YAML specification says: by its BOM, or by the zero byte in its first character. */
export function encodingOf(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252' {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** The console reads files with this module too, so it cannot use Node's own check. */
function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** Decodes the `%20` escapes in part of a URL. Text that is not escaped in that way, such as `50%.png`, stays as it is. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
