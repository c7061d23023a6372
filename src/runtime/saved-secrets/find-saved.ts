import { closeSync, constants, fstatSync, lstatSync, openSync, readSync, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { codeOf } from '../../core/errors.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { entriesOf } from '../../host/files/entries.ts';
import type { SearchedFiles } from './searched-files.ts';

const CHUNK_BYTES = 1024 * 1024;
const BUSY_MS = 20;
/** Installed packages are most of a big folder, and are no place that a script saves a secret in. */
const PACKAGE_FOLDERS = ['node_modules', 'site-packages'];
/** The file has gone or been replaced by a link, or the agent could not read it either. */
const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'ENAMETOOLONG'];

export interface SavedFile {
  path: string;
  stats: Stats;
  /** The names of the secrets in it. */
  names: string[];
}

/** The regular files under some real paths that have one of a masker's secrets in them. Links are not followed. */
export async function findSaved(
  roots: string[],
  skipped: Set<string>,
  masker: Masker,
  searched: SearchedFiles,
): Promise<SavedFile[]> {
  const found: SavedFile[] = [];
  // A root inside another is searched once, and even if a folder between the two is skipped.
  const notEntered = new Set([...skipped, ...roots]);
  const queue = [...new Set(roots)];
  for (let path = queue.pop(), yieldedAt = performance.now(); path; path = queue.pop()) {
    try {
      const stats = lstatSync(path);
      if (stats.isDirectory() && isSearched(path)) {
        for (const { name } of entriesOf(path)) if (!notEntered.has(`${path}/${name}`)) queue.push(`${path}/${name}`);
      } else if (stats.isFile() && !searched.isClean(stats)) {
        const names = await secretsIn(readSame({ path, stats }), masker);
        if (names.length > 0) found.push({ path, stats, names });
        else searched.markClean(stats);
      }
    } catch (error) {
      if (!OUT_OF_REACH.includes(codeOf(error) ?? '')) throw error;
    }
    if (performance.now() - yieldedAt < BUSY_MS) continue;
    await yieldTurn();
    yieldedAt = performance.now();
  }
  searched.save();
  return found;
}

export async function secretsIn(chunks: Iterable<Buffer> | AsyncIterable<Buffer>, masker: Masker): Promise<string[]> {
  const stream = masker.stream();
  for await (const chunk of chunks) stream.write(chunk);
  stream.end();
  return stream.distinctiveSecrets;
}

/**
 * Reads a file only if it is still the one that was listed. A parallel step could otherwise put a link to a hidden file
 * in its path, and have a copy of that shown. Each chunk is overwritten by the next.
 */
export async function* readSame({ path, stats }: Omit<SavedFile, 'names'>): AsyncGenerator<Buffer> {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const { dev, ino } = fstatSync(fd);
    if (dev !== stats.dev || ino !== stats.ino) return;
    const buffer = Buffer.allocUnsafe(Math.min(stats.size + 1, CHUNK_BYTES));
    for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer)) {
      yield buffer.subarray(0, length);
      if (length === CHUNK_BYTES) await yieldTurn();
    }
  } finally {
    closeSync(fd);
  }
}

/** Git's objects are compressed, so a search of them would find nothing. */
function isSearched(folder: string): boolean {
  const name = basename(folder);
  return !PACKAGE_FOLDERS.includes(name) && !(name === 'objects' && dirname(folder).endsWith('.git'));
}
