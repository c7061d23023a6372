import { type BigIntStats, type Dirent, lstatSync, readdirSync } from 'node:fs';

/** Lists a folder. Returns nothing if it is not a folder, or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** What is at a path, without following a link there. */
export function entryAt(path: string): BigIntStats | undefined {
  return lstatSync(path, { throwIfNoEntry: false, bigint: true });
}
