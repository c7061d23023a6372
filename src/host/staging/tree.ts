import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { codeOf, StepError } from '../../core/errors.ts';
import { type Change, type Entry, isSameEntry } from '../../core/staging/promotion.ts';
import { writeAll } from '../files/files.ts';

const CHUNK_BYTES = 1024 * 1024;
const MODE_BITS = 0o777;

/** The contents of a folder, by relative path. Each folder comes before the entries inside it. */
export type Tree = Map<string, Entry>;

/** What differs between two trees, in the order of the paths. */
export function changesBetween(before: Tree, after: Tree): Change[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((path) => ({ path, before: before.get(path) ?? null, after: after.get(path) ?? null }))
    .filter((change) => !isSameEntry(change.before, change.after));
}

/**
 * The entry at a path under a real folder. Returns null if it is missing, is a pipe or a socket, or lies behind a link.
 */
export function entryAt(root: string, path: string): Promise<Entry | null> {
  return read(join(root, path));
}

/** Like `entryAt`, but also copies the entry. The hash is computed from the bytes that were written. */
export function copyEntry(root: string, path: string, to: string): Promise<Entry | null> {
  return read(join(root, path), to);
}

export function lstatOf(path: string): fs.Stats | undefined {
  try {
    return fs.realpathSync.native(dirname(path)) === dirname(path) ? fs.lstatSync(path) : undefined;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

async function read(path: string, to?: string): Promise<Entry | null> {
  const stats = lstatOf(path);
  if (!stats?.isFile() && !stats?.isDirectory() && !stats?.isSymbolicLink()) return null;
  if (to) fs.mkdirSync(stats.isDirectory() ? to : dirname(to), { recursive: true });
  if (stats.isDirectory()) return { kind: 'folder' };
  if (stats.isFile()) return { kind: 'file', hash: await readFile(path, stats, to), mode: stats.mode & MODE_BITS };
  const target = fs.readlinkSync(path);
  if (to) fs.symlinkSync(target, to);
  return { kind: 'link', target };
}

async function readFile(path: string, seen: fs.Stats, to: string | undefined): Promise<string> {
  const source = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
  let copy: number | undefined;
  try {
    // The engine reads outside the sandbox, and a running turn could replace a parent folder with a link after the
    // first check.
    if (fs.fstatSync(source).ino !== lstatOf(path)?.ino) throw new StepError(`${path} was replaced while it was read.`);
    copy = to === undefined ? undefined : fs.openSync(to, 'wx', 0o600);
    const hash = createHash('sha256');
    const buffer = Buffer.allocUnsafe(Math.min(seen.size + 1, CHUNK_BYTES));
    for (let length = fs.readSync(source, buffer); length > 0; length = fs.readSync(source, buffer)) {
      hash.update(buffer.subarray(0, length));
      if (copy !== undefined) writeAll(copy, buffer.subarray(0, length));
      if (length === CHUNK_BYTES) await yieldTurn();
    }
    if (copy !== undefined) {
      fs.fchmodSync(copy, seen.mode & MODE_BITS);
      fs.futimesSync(copy, seen.atime, seen.mtime);
    }
    return hash.digest('hex');
  } finally {
    fs.closeSync(source);
    if (copy !== undefined) fs.closeSync(copy);
  }
}
