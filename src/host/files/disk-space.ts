import { count, formatBytes } from '../../core/text/words.ts';

/** A disk has two supplies: bytes, and the inodes of which each file takes one. A total of 0 means no limit. */
export interface DiskSpace {
  bytes: Supply;
  files: Supply;
}

interface Supply {
  free: number;
  total: number;
}

/** `recovering` is just above `low`. It neither starts a warning nor ends one, so a disk that hovers there is told of once. */
export type DiskLevel = 'ok' | 'recovering' | 'low' | 'critical';

const LOW_SHARE = 0.15;
/** On a large disk that share is still plenty. */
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

/** Such as `1.2 GB free of 20 GB`, of whichever supply will run out first. */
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
