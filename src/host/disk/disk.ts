import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CountersignError, codeOf } from '../../core/errors.ts';
import { nearestExisting, statOf } from '../files/files.ts';
import type { DiskSpace } from './disk-space.ts';

const RESERVE_BYTES = 512 * 1024;
const NEARLY_FULL_BYTES = 64 * 1024;
/** More than one, since another process may free a few between a failure and the look at the disk. */
const NEARLY_FULL_FILES = 8;
const FULL_CODES = new Set(['ENOSPC', 'EDQUOT', 'SQLITE_FULL', 'SQLITE_IOERR_SHMSIZE', 'disk_full']);

export function isDiskFull(error: unknown): boolean {
  return FULL_CODES.has(codeOf(error) ?? '');
}

/** A `catch` handler that ignores a full disk and rethrows any other error. Use it for a write that can wait. */
export function unlessDiskFull(error: unknown): undefined {
  if (!isDiskFull(error)) throw error;
}

/** The space on the disk that a path is on, or would be created on. Space that is reserved for root is not counted. */
export function diskSpace(path: string): DiskSpace {
  const { bavail, bfree, blocks, bsize, ffree, files } = statfsSync(nearestExisting(path));
  return {
    bytes: { free: bavail * bsize, total: (blocks - bfree + bavail) * bsize },
    files: { free: ffree, total: files },
  };
}

/** Whether the disk is all but full. If a step fails while it is, the full disk is taken to be the cause. */
export function isNearlyFull(folder: string): boolean {
  const { bytes, files } = diskSpace(folder);
  return (bytes.total > 0 && bytes.free < NEARLY_FULL_BYTES) || (files.total > 0 && files.free < NEARLY_FULL_FILES);
}

export function diskFull(): CountersignError {
  const hint = 'Free some space, then try again or resume the run. Nothing that was recorded is lost.';
  return new CountersignError('host', 'The disk is full.', { code: 'disk_full', hint });
}

/** Sets a little space aside, so that when the disk fills there is room to record that it did. */
export function ensureReserve(storeDir: string): void {
  const path = join(storeDir, 'reserve');
  if (statOf(path)?.size === RESERVE_BYTES) return;
  try {
    if (diskSpace(storeDir).bytes.free > 4 * RESERVE_BYTES)
      writeFileSync(path, Buffer.alloc(RESERVE_BYTES, 'reserve\n'));
  } catch (error) {
    unlessDiskFull(error);
  }
}

export function releaseReserve(storeDir: string): void {
  rmSync(join(storeDir, 'reserve'), { force: true });
}
