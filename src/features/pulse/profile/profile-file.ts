import { decodeText, encodingOf } from '../../../core/text/decode.ts';
import { readRange } from '../../../host/files/files.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import { countRecords, narrowed } from './count-records.ts';
import { digestOf } from './digest.ts';
import type { Mask, Profile } from './profile.ts';
import { profileText } from './profile-text.ts';
import { sampleLines } from './sample-lines.ts';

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

  const encoding = encodingOf(start.subarray(0, 2));
  const unit = encoding.startsWith('utf-16') ? 2 : 1;
  const scan = unit === 2 ? narrowed(read, encoding === 'utf-16be') : read;
  const sample = isWhole ? undefined : sampleLines(scan, bytes / unit, PULSE_LIMITS.profiledBytes / 4);
  // A narrowed line has lost its letters beyond ASCII, so UTF-16 has its lines counted and only its start profiled.
  const lines = (unit === 1 && sample?.lines) || Buffer.alloc(0);
  const head = isWhole ? start : wholeLinesOf(start, unit);
  const decoded = (isWhole ? [head] : [head, lines]).map((part) => decodeText(part));
  // Some exports pad their text with NULs. What is mostly NULs is not text.
  const pieces = decoded.map((piece) => piece.replaceAll('\0', ''));
  const [text = ''] = pieces;
  if (text.length < (decoded[0]?.length ?? 0) / 2) return opaque(file);
  const shape = profileText(name, pieces, mask);
  if (!sample) return { ...shape, bytes, digest: digestOf(text) };

  const isDocument = shape.format === 'json' && shape.isPartial === true && !isJsonLines(text);
  const isFromStart = isDocument || lines.length === 0;
  // A digest of the sample would miss a change in the rest, and call a source stale that is not.
  const profile = { ...shape, bytes, digest: hash, sampled: (isFromStart ? head : lines).length };
  const counted = isDocument
    ? countRecords(scan, { bytes: head.length / unit, records: shape.rows })
    : { total: sample.total - Number(shape.format === 'table') };
  return scaled(profile, counted, isFromStart ? 'from the start' : sample.method);
}

function wholeLinesOf(start: Buffer, unit: number): Buffer {
  if (unit === 2) return start;
  return start.subarray(0, start.lastIndexOf(NEWLINE) + 1 || start.findLastIndex((byte) => byte < 0x80) + 1);
}

function isJsonLines(text: string): boolean {
  return /^\s*[[{].*[\]}]\s*\n\s*[[{]/.test(text);
}

/** Turns the numbers of rows in a sample into those of the whole file. */
function scaled(profile: Profile, { total, isCutOff }: { total: number; isCutOff?: boolean }, method: string): Profile {
  const records = profile.lists?.find(([, length]) => length === profile.rows)?.[0] ?? '';
  const scale = (rows: number): number => (rows > 1 ? Math.round((rows * total) / (profile.rows || 1)) : rows);
  const tables = profile.tables?.map(({ rows, sample, statistics, ...table }) => ({
    ...table,
    // A list beside the records, such as one of column names, was read whole.
    rows: isCutOff === undefined || table.name.startsWith(records) ? scale(rows) : rows,
    statistics: isCutOff === undefined ? statistics : { ...statistics, cutOff: Number(isCutOff) },
    sample: { ...sample, method },
  }));
  return { ...profile, rows: scale(profile.rows), tables };
}
