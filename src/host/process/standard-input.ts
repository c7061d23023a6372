import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * Opens a standard input from a path or from bytes. Bytes go in a file that is unlinked first, so nobody else can open
 * it.
 */
export function openInput(input: string | Buffer = '/dev/null'): number {
  if (typeof input === 'string') return openSync(input, 'r');
  const path = join(tmpdir(), `countersign-${randomUUID()}`);
  const writer = openSync(path, 'wx', 0o600);
  try {
    const reader = openSync(path, 'r');
    unlinkSync(path);
    writeFileSync(writer, input);
    return reader;
  } finally {
    closeSync(writer);
  }
}
