import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CountersignError, codeOf } from '../core/errors.ts';
import { statOf } from './files.ts';

const RESERVE_BYTES = 512 * 1024;
const NEARLY_FULL_BYTES = 64 * 1024;
const FULL_CODES = new Set(['ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE', 'disk_full']);

export function isDiskFull(error: unknown): boolean {
  return FULL_CODES.has(codeOf(error) ?? '');
}

/** A step that fails while this is true is taken to have failed because of it. */
export function hasNoRoom(folder: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < NEARLY_FULL_BYTES;
}

export function diskFull(): CountersignError {
  const hint = 'Free some space, then resume the run. Nothing that was recorded is lost.';
  return new CountersignError('host', 'The disk is full.', { code: 'disk_full', hint });
}

/** Sets a little space aside, so that when the disk fills there is room to record that it did. */
export function keepReserve(storeDir: string): void {
  const path = join(storeDir, 'reserve');
  if (statOf(path)?.size === RESERVE_BYTES) return;
  try {
    const { bavail, bsize } = statfsSync(storeDir);
    if (bavail * bsize > 4 * RESERVE_BYTES) writeFileSync(path, Buffer.alloc(RESERVE_BYTES, 'reserve\n'));
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
}

export function spendReserve(storeDir: string): void {
  rmSync(join(storeDir, 'reserve'), { force: true });
}
