import { coverPaths } from '../../../core/runs/cover-paths.ts';
import { statOf } from '../../files/files.ts';
import type { Mount } from './mounts.ts';

/** Bubblewrap accepts at most 9,000 arguments, and each mount takes three. */
export const MAX_MOUNTS = 2500;
/** What closed paths may take of those, which leaves room for the rest. */
const MAX_FOR_CLOSED = 2000;
const MAX_CLOSED_PATHS = 1000;
const MOUNTS_PER_CLOSED_FOLDER = 4;

export function countMounts(mounts: Mount[]): number {
  const closedFolders = mounts.filter((mount) => mount.as === 'empty' && mount.isClosed).length;
  return withClosedFolders(mounts.length, closedFolders);
}

/** The paths to close. Where there are too many, a folder takes the place of what is in it. */
export function fitClosedPaths(paths: string[]): string[] {
  const many = coverPaths(paths, MAX_CLOSED_PATHS);
  const folders = many.filter((path) => statOf(path)?.isDirectory()).length;
  const fits = withClosedFolders(many.length, folders) <= MAX_FOR_CLOSED;
  return fits ? many : coverPaths(paths, MAX_FOR_CLOSED / MOUNTS_PER_CLOSED_FOLDER);
}

function withClosedFolders(paths: number, closedFolders: number): number {
  return paths + closedFolders * (MOUNTS_PER_CLOSED_FOLDER - 1);
}
