import type { Stats } from 'node:fs';
import { access, constants, lstat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';

/** What editors, office programs, downloaders and copying tools call a file that is not finished, or not a document. */
const TEMPORARY =
  /^[.~]|^#.*#$|~$|^(4913|Thumbs\.db|desktop\.ini)$|\.(tmp|temp|sw[a-px]|bak|part|partial|filepart|crdownload|download|opdownload|crswap|aria2|!qb|!ut)$|___jb_\w+___$/i;
/** Some downloaders create the final name at once, and keep a file with one of these endings beside it until they end. */
const DOWNLOAD_MARKERS = ['.part', '.crdownload', '.aria2'];

export interface FoundFile {
  path: string;
  stats: Stats;
}

/** Splits a glob at its first wildcard. The folder before it may be a symbolic link, as a mounted share often is. */
export function splitPattern(workflowFolder: string, pattern: string): { folder: string; glob: string } {
  const parts = pattern
    .replace(/^~(?=\/)/, homedir)
    .replace(/(.)\/+$/, '$1')
    .split('/');
  const wild = parts.findIndex((part) => /[*?[{]/.test(part));
  const at = wild < 0 ? parts.length - 1 : wild;
  return { folder: resolve(workflowFolder, [...parts.slice(0, at), '.'].join('/')), glob: parts.slice(at).join('/') };
}

/** The regular files that match, oldest first. Throws if the folder cannot be read. */
export async function listFiles(folder: string, pattern: string): Promise<FoundFile[]> {
  const { glob } = await import('tinyglobby');
  // The library would give an empty list, which would look as if every file had been removed.
  await access(folder, constants.R_OK | constants.X_OK);
  const names = await glob(pattern, { cwd: folder, followSymbolicLinks: false, ignore: ['**/*.download/**'] });
  const found: FoundFile[] = [];
  for (const name of names) {
    const path = join(folder, name);
    const stats = TEMPORARY.test(basename(name)) ? undefined : await statIfThere(path);
    if (stats?.isFile()) found.push({ path, stats });
  }
  return found.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs || (a.path < b.path ? -1 : 1));
}

export async function isBeingDownloaded(path: string): Promise<boolean> {
  return (await Promise.all(DOWNLOAD_MARKERS.map((ending) => statIfThere(path + ending)))).some(Boolean);
}

export function statIfThere(path: string): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined);
}
