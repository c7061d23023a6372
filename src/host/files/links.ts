import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { statOf } from './files.ts';

export interface Link {
  /** The path of the link itself, with any links in its parent folders resolved. */
  path: string;
  /** Its target, as written in the link. */
  to: string;
}

/** Resolves the links in a path. Any part at its end that does not exist is left as it is. */
export function followed(path: string): string {
  return realPathOf(path) ?? inRealFolder(path);
}

/** The real path, or undefined if nothing is there. */
export function realPathOf(path: string): string | undefined {
  try {
    // Checking first is faster than catching the error for a missing path.
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Resolves the links in a path's parent folders, but not a link that the path itself names. */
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

/**
 * A faster `isInside`, for paths that are already absolute and normalised. A sandbox's layout compares thousands of
 * pairs.
 */
export function contains(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
}

/** The folders around a path, from the nearest up to `/`. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}
