import { createReadStream, createWriteStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { sync } from '../../files/files.ts';
import type { RowBatch } from '../backend.ts';

/** Gzipped JSON Lines, one batch to a line. */
export async function writeDump(path: string, batches: AsyncIterable<RowBatch>): Promise<void> {
  const lines = async function* (): AsyncGenerator<string> {
    for await (const batch of batches) yield `${JSON.stringify(batch)}\n`;
  };
  await pipeline(lines, createGzip(), createWriteStream(path, { flags: 'wx', mode: 0o600 }));
  sync(path);
}

export async function* readDump(path: string): AsyncGenerator<RowBatch> {
  const input = createReadStream(path).pipe(createGunzip());
  for await (const line of createInterface({ input })) yield JSON.parse(line);
}
