import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { codeOf } from '../../../core/errors.ts';
import { tryParseJson } from '../../../core/json/json.ts';
import { decodeText } from '../../../core/text/decode.ts';
import { formatBytes } from '../../../core/text/words.ts';
import { Invalid } from '../model/invalid.ts';
import { RECEIPT_LIMITS } from '../model/limits.ts';

/** Reads a receipt or a key in whatever encoding it was saved. The path may be a pipe, as `<(…)` gives. */
export async function readInput(path: string): Promise<string> {
  const { receiptBytes } = RECEIPT_LIMITS;
  const bytes = await buffer(createReadStream(path, { end: receiptBytes })).catch((error) => {
    throw unreadable(path, error);
  });
  if (bytes.length > receiptBytes)
    throw new Invalid('too_large', `${path} is larger than ${formatBytes(receiptBytes)}.`);
  return decodeText(bytes);
}

export async function readReceiptFile(path: string): Promise<unknown> {
  const receipt = tryParseJson(await readInput(path));
  if (receipt === undefined) throw new Invalid('not_a_receipt', `${path} is not JSON. It may have been cut short.`);
  return receipt;
}

export function unreadable(path: string, error: unknown): Invalid {
  const code = codeOf(error);
  if (!code) throw error;
  const problem = code === 'ENOENT' ? 'does not exist' : code === 'EISDIR' ? 'is a folder' : `cannot be read (${code})`;
  return new Invalid('unreadable', `${path} ${problem}.`);
}
