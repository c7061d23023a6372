import { renameSync, rmSync, type WriteFileOptions, writeFileSync } from 'node:fs';
import { newId } from '../ids.ts';

/** Writes a file under another name and renames it, so that no reader ever finds half of it. */
export function writeWhole(path: string, data: string | Uint8Array, options?: WriteFileOptions): void {
  const unfinished = newId(path);
  try {
    writeFileSync(unfinished, data, options);
    renameSync(unfinished, path);
  } catch (error) {
    rmSync(unfinished, { force: true });
    throw error;
  }
}
