import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CountersignError, codeOf } from '../../core/errors.ts';
import type { DiskSpace } from './disk-space.ts';
import { nearestExisting, statOf } from './files.ts';

const RESERVE_BYTES = 512 * 1024;
const NEARLY_FULL_BYTES = 64 * 1024;
const FULL_CODES = new Set(['ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE', 'disk_full']);

export function isDiskFull(error: unknown): boolean {
  return FULL_CODES.has(codeOf(error) ?? '');
}

/** For a `catch`, around a write that can be left for later. */
export function unlessDiskFull(error: unknown): undefined {
  if (!isDiskFull(error)) throw error;
}

/** Of the disk that a path is on, or would be. What only root may use does not count. */
export function diskSpace(path: string): DiskSpace {
  const { bavail, bfree, blocks, bsize, ffree, files } = statfsSync(nearestExisting(path));
  return {
    bytes: { free: bavail * bsize, total: (blocks - bfree + bavail) * bsize },
    files: { free: ffree, total: files },
  };
}

/** A step that fails while this is true is taken to have failed because of it. */
export function hasNoRoom(folder: string): boolean {
  const { bytes, files } = diskSpace(folder);
  return (bytes.total > 0 && bytes.free < NEARLY_FULL_BYTES) || (files.total > 0 && files.free === 0);
}

export function diskFull(): CountersignError {
  const hint = 'Free some space, then try again or resume the run. Nothing that was recorded is lost.';
  return new CountersignError('host', 'The disk is full.', { code: 'disk_full', hint });
}

/** Sets a little space aside, so that when the disk fills there is room to record that it did. */
export function keepReserve(storeDir: string): void {
  const path = join(storeDir, 'reserve');
  if (statOf(path)?.size === RESERVE_BYTES) return;
  try {
    if (diskSpace(storeDir).bytes.free > 4 * RESERVE_BYTES)
      writeFileSync(path, Buffer.alloc(RESERVE_BYTES, 'reserve\n'));
  } catch (error) {
    unlessDiskFull(error);
  }
}

export function spendReserve(storeDir: string): void {
  rmSync(join(storeDir, 'reserve'), { force: true });
}
