import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { statOf } from '../files/files.ts';

export interface Link {
  /** Where the link itself is, with no other link on the way. */
  path: string;
  /** Its text. */
  to: string;
}

/** A path with its links followed, as far as it exists. */
export function followed(path: string): string {
  return realPathOf(path) ?? inRealFolder(path);
}

/** Undefined if it is not there. */
export function realPathOf(path: string): string | undefined {
  try {
    // Asking first is quicker than catching.
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** A path with the links of its folder followed, but not its last part. */
export function inRealFolder(path: string): string {
  return join(followed(dirname(path)), basename(path));
}

/** The links that the kernel follows to reach a path, as far as it exists. */
export function linksOn(path: string): Link[] {
  if (followed(path) === path) return [];
  const links: Link[] = [];
  const left = path.split('/');
  for (let at = '/'; left.length > 0; ) {
    const next = join(at, left.shift() ?? '');
    if (!statOf(next)) break;
    if (lstatSync(next).isSymbolicLink()) {
      const to = readlinkSync(next);
      links.push({ path: next, to });
      left.unshift(...to.split('/'));
      if (to.startsWith('/')) at = '/';
    } else at = next;
  }
  return links;
}

/** A quicker `isInside`, for paths that are whole and tidy already. A layout compares thousands of pairs. */
export function contains(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
}

/** The folders around a path, from the nearest up to `/`. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}
