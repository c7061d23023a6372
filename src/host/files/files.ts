import { createHash } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  constants,
  type Dirent,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  type Stats,
  statSync,
  writeSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Fingerprint } from '../../core/runs/evidence.ts';

const CHUNK_BYTES = 1024 * 1024;
/** File times move in ticks, so a file this fresh could change again and keep them. */
export const SETTLED_MS = 2000;
const MAX_REMEMBERED = 20_000;

/** Undefined for anything that is not there to be read, a path that is too long or runs through a file included. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** An absolute path, or the deepest folder above it that is there. */
export function nearestExisting(path: string): string {
  return statOf(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}

export function isRegularFile(path: string): boolean {
  return statOf(path) !== undefined && lstatSync(path).isFile();
}

export function isInside(folder: string, path: string): boolean {
  return `${resolve(path)}/`.startsWith(join(resolve(folder), '/'));
}

/** Reads a regular file in flat memory. Each chunk is overwritten by the next. */
export async function* chunksOf(path: string, start = 0): AsyncGenerator<Buffer> {
  // Without O_NONBLOCK, a pipe left in the file's place would hang the open.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd);
    const buffer = Buffer.allocUnsafe(Math.min(stats.size + 1, CHUNK_BYTES));
    for (let position = start; stats.isFile(); ) {
      const length = readSync(fd, buffer, 0, buffer.length, position);
      if (length === 0) return;
      position += length;
      yield buffer.subarray(0, length);
      if (length === CHUNK_BYTES) await yieldTurn();
    }
  } finally {
    closeSync(fd);
  }
}

/** Up to `length` bytes from `start`. */
export function readRange(path: string, start: number, length: number): Buffer {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, fstatSync(fd).size - start)));
    return buffer.subarray(0, buffer.length && readSync(fd, buffer, 0, buffer.length, start));
  } finally {
    closeSync(fd);
  }
}

export async function fingerprint(path: string): Promise<Fingerprint> {
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of chunksOf(path)) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return { bytes, hash: hash.digest('hex') };
}

const remembered = new Map<string, { stamp: string; hash: string }>();

/** A file's hash, read again only if the file may have changed. Null if it is not a regular file. */
export async function currentHash(path: string): Promise<string | null> {
  const stats = statOf(path);
  if (!stats?.isFile()) return null;
  const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  const known = remembered.get(path);
  if (known?.stamp === stamp) return known.hash;
  const isSettled = Date.now() - stats.ctimeMs > SETTLED_MS;
  const { hash } = await fingerprint(path);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  if (isSettled) remembered.set(path, { stamp, hash });
  return hash;
}

/** Everything under a folder, by path from it, in a fixed order. Links are listed and never followed. */
export function* walk(
  root: string,
  skip: (name: string) => boolean = () => false,
  under = '',
): Generator<{ path: string; entry: Dirent }> {
  const entries = readdirSync(join(root, under), { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries.filter(({ name }) => !skip(name))) {
    const path = under ? `${under}/${entry.name}` : entry.name;
    yield { path, entry };
    if (entry.isDirectory()) yield* walk(root, skip, path);
  }
}

export function writeAll(fd: number, data: Uint8Array): void {
  for (let written = 0; written < data.length; ) written += writeSync(fd, data, written);
}

/** Puts a file, or a folder's list of names, on the disk. */
export function sync(path: string | Buffer): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Removes a folder in which a step may have left read-only folders, as some build tools do. */
export async function removeTree(path: string): Promise<void> {
  const { rm } = await import('node:fs/promises');
  await rm(path, { recursive: true, force: true }).catch(() => {
    chmodSync(path, 0o700);
    for (const found of walk(path)) if (found.entry.isDirectory()) chmodSync(join(path, found.path), 0o700);
    return rm(path, { recursive: true, force: true });
  });
}

/** Stands for a file as it is on the disk, without reading it. Any write gives another, even of the same bytes. */
export function fileVersion(path: string): string {
  const stats = statOf(path);
  return `${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}
