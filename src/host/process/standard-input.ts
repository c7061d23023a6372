import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Opens a file, or bytes, for a process to read. The bytes never have a name that another process could open. */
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
