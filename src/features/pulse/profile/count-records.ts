import type { Read } from './sample-lines.ts';

const CHUNK_BYTES = 1024 * 1024;
const [QUOTE, COMMA, BACKSLASH, SPACE, LETTER, BOM] = [0x22, 0x2c, 0x5c, 0x20, 0x78, 0xfeff];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** Deeper nesting than this is followed but not counted, so that memory stays flat. */
const MAX_DEPTH = 64;

/**
 * Counts the records of a JSON document that is too large to parse. Its first `start.bytes` held `start.records`, which tells
 * the list of records from the other lists and objects that are open there. `isCutOff` says that the list never ends.
 */
export function countRecords(
  read: Read,
  start: { bytes: number; records: number },
): { total: number; isCutOff: boolean } {
  const members = new Uint32Array(MAX_DEPTH);
  let [depth, listDepth, isInString, isEscaped] = [0, 0, false, false];
  for (let from = 0, chunk = read(0, start.bytes); chunk.length > 0; chunk = read(from, CHUNK_BYTES)) {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (isEscaped) isEscaped = false;
      else if (byte === QUOTE) isInString = !isInString;
      else if (isInString) isEscaped = byte === BACKSLASH;
      else if (byte === COMMA) members[depth] = (members[depth] ?? 0) + 1;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) members[++depth] = 1;
      else if ((byte === CLOSE_LIST || byte === CLOSE_OBJECT) && --depth < listDepth)
        return { total: members[listDepth] as number, isCutOff: false };
    }
    from += chunk.length;
    // The start may end inside a record, which was then not profiled.
    listDepth ||= members.subarray(0, depth + 1).findIndex((seen) => [0, 1].includes(seen - start.records));
    if (listDepth <= 0) return { total: start.records, isCutOff: false };
  }
  return { total: members[listDepth] as number, isCutOff: true };
}

/** Reads UTF-16 as one byte for each character, which is enough to find its lines and brackets. */
export function narrowed(read: Read, isBigEndian: boolean): Read {
  return (from, length) => {
    const wide = read(2 * from, 2 * length);
    const narrow = Buffer.allocUnsafe(wide.length >> 1);
    for (let at = 0; at < narrow.length; at++) {
      const code = isBigEndian ? wide.readUInt16BE(2 * at) : wide.readUInt16LE(2 * at);
      narrow[at] = code < 0x80 ? code : code === BOM ? SPACE : LETTER;
    }
    return narrow;
  };
}
