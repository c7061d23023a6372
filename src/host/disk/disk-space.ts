import { count, formatBytes } from '../../core/text/words.ts';

/**
 * A disk can run out of bytes or of inodes, of which each file takes one. A total of 0 means that there is no limit.
 */
export interface DiskSpace {
  bytes: Supply;
  files: Supply;
}

interface Supply {
  free: number;
  total: number;
}

/**
 * `recovering` is just above `low`. It neither starts nor ends a warning, so a disk that hovers at the threshold is
 * reported once.
 */
export type DiskLevel = 'ok' | 'recovering' | 'low' | 'critical';

const LOW_SHARE = 0.15;
/** On a large disk, 15% is still plenty, so this much free space never counts as low. */
const PLENTY = { bytes: 10 * 1024 ** 3, files: 200_000 };

export function diskLevel(space: DiskSpace): DiskLevel {
  const left = Math.min(margin(space, 'bytes'), margin(space, 'files'));
  if (left < 0.2) return 'critical';
  if (left < 1) return 'low';
  return left < 1.25 ? 'recovering' : 'ok';
}

export function isLow(level: DiskLevel): level is 'low' | 'critical' {
  return level === 'low' || level === 'critical';
}

/** Describes whichever of bytes and inodes will run out first, such as `1.2 GB free of 20 GB`. */
export function describeSpace(space: DiskSpace): string {
  return margin(space, 'files') < Math.min(margin(space, 'bytes'), 1)
    ? `room for only ${count(space.files.free, 'more file')}`
    : `${formatBytes(space.bytes.free)} free of ${formatBytes(space.bytes.total)}`;
}

/** What is free, as a multiple of the amount at which the supply counts as low. */
function margin(space: DiskSpace, supply: keyof DiskSpace): number {
  const { free, total } = space[supply];
  return total > 0 ? free / Math.min(total * LOW_SHARE, PLENTY[supply]) : Infinity;
}
