import { decodeVerbatim, encodingOf } from './decode.ts';

const SNIFFED_BYTES = 8000;

/** The text to show for a file, or null if it is binary. Set `isCut` if `bytes` is only the start of the file. */
export function previewText(bytes: Uint8Array, isCut = false): string | null {
  const isUtf16 = encodingOf(bytes.subarray(0, 2)).startsWith('utf-16');
  if (!isUtf16) return bytes.subarray(0, SNIFFED_BYTES).includes(0) ? null : decodeVerbatim(whole(bytes, isCut));
  const text = decodeVerbatim(isCut ? bytes.subarray(0, bytes.length & ~1) : bytes);
  // Many binary formats start as UTF-16 does, but they soon have a control character or half of a pair.
  return /(?![\t\n\r\f])[\p{Cc}\uFFFD]/u.test(text.slice(0, isCut ? -1 : undefined).slice(0, SNIFFED_BYTES))
    ? null
    : text;
}

/** Drops a last character that may have been cut in two, which would make UTF-8 look like another encoding. */
function whole(bytes: Uint8Array, isCut: boolean): Uint8Array {
  const end = bytes.subarray(-4);
  const lead = end.findLastIndex((byte) => byte >> 6 !== 0b10);
  return isCut && (end[lead] ?? 0) >= 0xc0 ? bytes.subarray(0, bytes.length - end.length + lead) : bytes;
}
