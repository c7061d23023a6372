import { encodingOf } from '../text/decode.ts';
import { toBytes } from './escapes.ts';
import type { Found, Search } from './search.ts';

export type Utf16 = 'utf-16le' | 'utf-16be';

/** Uses the same test as the code that displays a file, so whatever is displayed as UTF-16 is also masked as UTF-16. */
export function utf16Of(start: Buffer): Utf16 | undefined {
  const encoding = encodingOf(start.subarray(0, 2));
  return encoding === 'utf-16le' || encoding === 'utf-16be' ? encoding : undefined;
}

/** Like `Search.scan`, but searches the decoded text. `data` starts at a code unit, and all offsets are into `data`. */
export function scanUtf16(
  search: Search,
  data: Buffer,
  encoding: Utf16,
  from: number,
  isWhole: boolean,
): { found: Found[]; until: number } {
  const units = Buffer.from(data.subarray(0, data.length & ~1));
  const decoded = (encoding === 'utf-16be' ? units.swap16() : units).toString('utf16le');
  // The second half of a surrogate pair may be in the next chunk.
  const text = isWhole ? decoded : decoded.replace(/[\ud800-\udbff]$/, '');
  const offsets = utf16Offsets(text);
  const offsetOf = (index: number): number => offsets[index] ?? 2 * text.length;
  const first = offsets.findIndex((offset) => offset >= from);
  const { found, until } = search.scan(toBytes(text), first < 0 ? offsets.length : first, isWhole);
  return {
    found: found.map((match) => ({ ...match, start: offsetOf(match.start), end: offsetOf(match.end) })),
    until: isWhole ? data.length : Math.max(from, offsetOf(until)),
  };
}

/** For each byte of the text in UTF-8, the offset of its character in UTF-16. */
function utf16Offsets(text: string): Uint32Array {
  const bytes = Buffer.from(text);
  const offsets = new Uint32Array(bytes.length);
  let current = 0;
  let next = 0;
  bytes.forEach((byte, index) => {
    const startsCharacter = (byte & 0xc0) !== 0x80;
    if (startsCharacter) {
      current = next;
      next += byte >= 0xf0 ? 4 : 2;
    }
    offsets[index] = current;
  });
  return offsets;
}
