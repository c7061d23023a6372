import { decodeText } from '../../../core/text/decode.ts';
import { readRange } from '../../../host/files/files.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import { digestOf } from './digest.ts';
import type { Mask, Profile } from './profile.ts';
import { profileText } from './profile-text.ts';

const WINDOWS = 16;
const SNIFFED_BYTES = 4096;
const NEWLINE = 0x0a;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what text does not hold
const CONTROL = /[\x01-\x06\x0e-\x19]/;

export interface FileFacts {
  /** For what its ending says of its format. */
  name: string;
  /** Where it is, or else all of its bytes. */
  source: string | Buffer;
  bytes: number;
  hash: string;
}

/** All that is known of a file that is not read. */
export function opaque({ bytes, hash }: Pick<FileFacts, 'bytes' | 'hash'>): Profile {
  return { format: 'binary', bytes, digest: hash, rows: 0, fields: [], isEmpty: bytes === 0 };
}

/** Reads at most `profiledBytes` of a file, so time and memory are bounded whatever its size. */
export function profileFile(file: FileFacts, mask: Mask): Profile {
  const { name, source, bytes, hash } = file;
  const isWhole = bytes <= PULSE_LIMITS.profiledBytes;
  const start = read(source, 0, isWhole ? bytes : PULSE_LIMITS.profiledBytes / 2);
  if (CONTROL.test(decodeText(start.subarray(0, SNIFFED_BYTES)))) return opaque(file);
  const parts = isWhole ? [start] : sampleOf(file, start);
  const decoded = parts.map((part) => decodeText(part));
  // Some exports pad their text with NULs. What is mostly NULs is not text.
  const pieces = decoded.map((piece) => piece.replaceAll('\0', ''));
  const [text = ''] = pieces;
  if (text.length < (decoded[0]?.length ?? 0) / 2) return opaque(file);
  const shape = profileText(name, pieces, mask);
  if (isWhole) return { ...shape, bytes, digest: digestOf(text) };
  // A digest of the sample would miss a change between its pieces, and call a living source stale.
  return { ...shape, bytes, digest: hash, sampled: parts.reduce((sum, part) => sum + part.length, 0) };
}

function read(source: FileFacts['source'], from: number, length: number): Buffer {
  return typeof source === 'string' ? readRange(source, from, length) : source.subarray(from, from + length);
}

/** The start, and runs of whole lines from all through the rest. The last ends the file, where new rows go. */
function sampleOf({ source, bytes }: FileFacts, start: Buffer): Buffer[] {
  const isUtf16 = start.subarray(0, 100).includes(0);
  if (isUtf16) return [start, Buffer.alloc(0)];
  const size = start.length / WINDOWS;
  const stride = (bytes - size - start.length) / (WINDOWS - 1);
  const windows = Array.from({ length: WINDOWS }, (_, index) => {
    const window = read(source, start.length + Math.round(index * stride), size);
    return window.subarray(window.indexOf(NEWLINE) + 1, window.lastIndexOf(NEWLINE) + 1);
  });
  const end = start.lastIndexOf(NEWLINE) + 1 || start.findLastIndex((byte) => byte < 0x80) + 1;
  return [start.subarray(0, end), ...windows];
}
