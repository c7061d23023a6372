import { finishHash, HASH_SEED, hashStep } from './statistics/hash.ts';

const CHUNK_BYTES = 1024 * 1024;
/** A quote that is still open after this many bytes was never closed. */
const LONGEST_RECORD = 256 * 1024;
const MAX_KEY_FIELDS = 6;
const [NEWLINE, RETURN, QUOTE] = [0x0a, 0x0d, 0x22];
const IS_SEPARATOR = Uint8Array.from({ length: 256 }, (_, byte) => Number(',;\t|'.includes(String.fromCharCode(byte))));

export interface LineSample {
  /** Whole lines. In CSV, a quoted cell's line breaks belong to its line. */
  lines: Buffer;
  /** The lines of the whole file that are not blank. */
  total: number;
  /** Says how the lines were picked. Two samples hold the same records only if this is the same. */
  method: string;
}

export type Read = (from: number, length: number) => Buffer;

/**
 * Reads a file once, in chunks, to count its lines and keep about `wantedBytes` of them. A line is kept or not by the
 * hash of its first fields, so the next run keeps the same records, and a repeated line is kept with its repeats.
 */
export function sampleLines(read: Read, bytes: number, wantedBytes: number): LineSample {
  const start = read(0, CHUNK_BYTES);
  const hasQuotedCells = !/^\s*[[{]/.test(start.subarray(0, 100).toString());
  const keyFields = keyFieldsIn(start, hasQuotedCells);
  const oneIn = 2 ** Math.ceil(Math.log2(bytes / wantedBytes));
  const kept = Buffer.allocUnsafe(2 * wantedBytes);
  let [total, keptBytes] = [0, 0];
  for (let position = 0; position < bytes; ) {
    const chunk = read(position, CHUNK_BYTES);
    const isLast = chunk.length < CHUNK_BYTES;
    const used = forEachLine(chunk, { hasQuotedCells, isLast }, (from, to) => {
      // The first line may be a header, and the caller has it already.
      if (total++ === 0 || hashOfFields(chunk, from, to, keyFields) % oneIn !== 0) return;
      if (keptBytes + to - from >= kept.length) return;
      keptBytes += chunk.copy(kept, keptBytes, from, to);
      kept[keptBytes++] = NEWLINE;
    });
    position = isLast ? bytes : position + (used || CHUNK_BYTES);
  }
  return { lines: kept.subarray(0, keptBytes), total, method: `one line in ${oneIn}, by ${keyFields} fields` };
}

/** Calls `visit` for each whole line that is not blank, and returns the number of bytes that those lines take. */
function forEachLine(
  chunk: Buffer,
  { hasQuotedCells, isLast }: { hasQuotedCells: boolean; isLast: boolean },
  visit: (from: number, to: number) => void,
): number {
  let [from, isQuoted] = [0, false];
  for (let at = 0; at < chunk.length; at++) {
    const byte = chunk[at] as number;
    if (byte === QUOTE && hasQuotedCells) {
      const before = chunk[at - 1] as number;
      // A quote in the middle of a cell, as in `5" disk`, opens nothing.
      isQuoted = !isQuoted && (at === from || before === QUOTE || IS_SEPARATOR[before] === 1);
    } else if ((byte === NEWLINE || byte === RETURN) && (!isQuoted || at - from > LONGEST_RECORD)) {
      if (at > from) visit(from, at);
      from = at + 1;
      isQuoted = false;
    }
  }
  if (isLast && from < chunk.length) visit(from, chunk.length);
  return from;
}

function hashOfFields(chunk: Buffer, from: number, to: number, fields: number): number {
  let hash = HASH_SEED;
  for (let at = from, left = fields; at < to && left > 0; at++) {
    const byte = chunk[at] as number;
    hash = hashStep(hash, byte);
    left -= IS_SEPARATOR[byte] as number;
  }
  return finishHash(hash);
}

/** The fewest leading fields that tell most lines apart. */
function keyFieldsIn(start: Buffer, hasQuotedCells: boolean): number {
  for (let fields = 1; fields <= MAX_KEY_FIELDS; fields++) {
    const hashes: number[] = [];
    forEachLine(start, { hasQuotedCells, isLast: false }, (from, to) =>
      hashes.push(hashOfFields(start, from, to, fields)),
    );
    if (new Set(hashes).size > hashes.length / 3) return fields;
  }
  return Infinity;
}
