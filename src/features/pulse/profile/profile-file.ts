import { decodeText, encodingOf } from '../../../core/text/decode.ts';
import { readRange } from '../../../host/files/files.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import { digestOf } from './digest.ts';
import type { Mask, Profile } from './profile.ts';
import { profileText } from './profile-text.ts';
import { type LineSample, sampleLines } from './sample-lines.ts';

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

/** Profiles at most `profiledBytes` of a file, so memory is bounded whatever its size. */
export function profileFile(file: FileFacts, mask: Mask): Profile {
  const { name, source, bytes, hash } = file;
  const read = (from: number, length: number): Buffer =>
    typeof source === 'string' ? readRange(source, from, length) : source.subarray(from, from + length);
  const isWhole = bytes <= PULSE_LIMITS.profiledBytes;
  const start = read(0, isWhole ? bytes : PULSE_LIMITS.profiledBytes / 2);
  if (CONTROL.test(decodeText(start.subarray(0, SNIFFED_BYTES)))) return opaque(file);

  // The lines of UTF-16 cannot be found byte by byte, so only its start is profiled.
  const isScanned = !isWhole && !encodingOf(start.subarray(0, 2)).startsWith('utf-16');
  const sample = isScanned ? sampleLines(read, bytes, PULSE_LIMITS.profiledBytes / 4) : undefined;
  const parts = isWhole ? [start] : [wholeLinesOf(start), sample?.lines ?? Buffer.alloc(0)];
  const decoded = parts.map((part) => decodeText(part));
  // Some exports pad their text with NULs. What is mostly NULs is not text.
  const pieces = decoded.map((piece) => piece.replaceAll('\0', ''));
  const [text = ''] = pieces;
  if (text.length < (decoded[0]?.length ?? 0) / 2) return opaque(file);
  const shape = profileText(name, pieces, mask);
  if (isWhole) return { ...shape, bytes, digest: digestOf(text) };
  const isFromStart =
    !sample?.lines.length || (shape.format === 'json' && shape.isPartial === true && !isJsonLines(text));
  const sampled = isFromStart ? start.length : sample.lines.length;
  // A digest of the sample would miss a change in the rest, and call a source stale that is not.
  const profile = { ...shape, bytes, digest: hash, sampled };
  return isFromStart ? scaled(profile, bytes / sampled, 'from the start') : counted(profile, sample);
}

function wholeLinesOf(start: Buffer): Buffer {
  if (encodingOf(start.subarray(0, 2)).startsWith('utf-16')) return start;
  return start.subarray(0, start.lastIndexOf(NEWLINE) + 1 || start.findLastIndex((byte) => byte < 0x80) + 1);
}

function isJsonLines(text: string): boolean {
  return /^\s*[[{].*[\]}]\s*\n\s*[[{]/.test(text);
}

function counted(profile: Profile, { total, method }: LineSample): Profile {
  const records = profile.format === 'table' ? total - 1 : total;
  return scaled(profile, records / (profile.rows || 1), method);
}

/** Turns the numbers of rows in a sample into those of the whole file. */
function scaled(profile: Profile, factor: number, method: string): Profile {
  const scale = (rows: number): number => (rows > 1 ? Math.round(rows * factor) : rows);
  const tables = profile.tables?.map(({ rows, sample, ...table }) => ({
    ...table,
    rows: scale(rows),
    sample: { ...sample, method },
  }));
  return { ...profile, rows: scale(profile.rows), tables };
}
