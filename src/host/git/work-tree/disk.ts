import { createHash } from 'node:crypto';
import { closeSync, constants, lstatSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { codeOf } from '../../../core/errors.ts';
import { toText, unreadable } from '../command.ts';
import { EXECUTABLE, FILE, LINK, type Repository, type Version } from '../repository.ts';

const CHUNK_BYTES = 1024 * 1024;
const FILES_BETWEEN_YIELDS = 500;
const MAX_CACHED = 200_000;
/** A smaller file is as quick to read again as its digest is to store. */
const WORTH_STORING_BYTES = 32 * 1024;

interface Digest {
  id: string;
  sha256: string;
  size: number;
}

/** A file's exact bytes and mode, with nothing converted. */
export type DiskFile = Version & Digest;

/** Digests by a file's inode, size and times. No step can set a file's change time, so an edit always has a new key. */
export type Digests = Record<string, Digest>;

const cache = new Map<string, Digest>();

/** Reads the files of a work tree, each at most once for as long as it does not change. */
export class Disk {
  /**
   * The digests of the large files that were read. They are stored, so that another process need not read those again.
   */
  readonly digests: Digests = {};
  readonly #repository: Repository;
  readonly #known: Digests;
  readonly #folders = new Map([['.', true]]);
  #count = 0;

  constructor(repository: Repository, known: Digests = {}) {
    this.#repository = repository;
    this.#known = known;
  }

  /** Undefined if the path is missing, or is reached through a link, which may lead out of the tree. */
  stat(path: string): Stats | undefined {
    const folder = posix.dirname(path);
    if (folder === '/' || ['..', '.git'].includes(posix.basename(path))) return undefined;
    if (!this.#folders.has(folder)) this.#folders.set(folder, this.stat(folder)?.isDirectory() === true);
    if (!this.#folders.get(folder)) return undefined;
    return this.#reading(path, (place) => lstatSync(place, { throwIfNoEntry: false }));
  }

  async file(path: string): Promise<DiskFile | undefined> {
    if (++this.#count % FILES_BETWEEN_YIELDS === 0) await yieldTurn();
    const stats = this.stat(path);
    if (stats?.isSymbolicLink()) return { mode: LINK, ...this.digestOf(this.bytes(path)) };
    if (!stats?.isFile()) return undefined;
    const key = [this.#repository.format, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ');
    const canReuse = isSettled(stats);
    const digest = cache.get(key) ?? this.#known[key] ?? (await this.#digest(path, stats.size));
    if (cache.size >= MAX_CACHED) cache.clear();
    if (canReuse) cache.set(key, digest);
    if (canReuse && stats.size >= WORTH_STORING_BYTES) this.digests[key] = digest;
    return { mode: stats.mode & 0o100 ? EXECUTABLE : FILE, ...digest };
  }

  /** A file's content, or a link's target. */
  bytes(path: string): string {
    const stats = this.stat(path);
    if (stats?.isSymbolicLink()) return this.#reading(path, (place) => readlinkSync(place, 'latin1'));
    return stats?.isFile() ? Array.from(this.#chunks(path), (chunk) => chunk.toString('latin1')).join('') : '';
  }

  digestOf(bytes: string): Digest {
    const sha256 = createHash('sha256').update(bytes, 'latin1').digest('hex');
    return { id: this.#repository.idOf(bytes), sha256, size: bytes.length };
  }

  async #digest(path: string, size: number): Promise<Digest> {
    const blob = this.#repository.blobHash(size);
    const plain = createHash('sha256');
    for (const chunk of this.#chunks(path)) {
      blob.update(chunk);
      plain.update(chunk);
      if (chunk.length === CHUNK_BYTES) await yieldTurn();
    }
    return { id: blob.digest('hex'), sha256: plain.digest('hex'), size };
  }

  /** Each chunk is valid only until the next `await` or the next chunk. */
  *#chunks(path: string): Generator<Buffer> {
    const flags = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;
    const fd = this.#reading(path, (place) => openSync(place, flags));
    try {
      for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer))
        yield buffer.subarray(0, length);
    } finally {
      closeSync(fd);
    }
  }

  #reading<T>(path: string, read: (place: Buffer) => T): T {
    try {
      return read(this.#repository.onDisk(path));
    } catch (error) {
      throw unreadable(this.#repository.place.folder, `${toText(path)} gives ${codeOf(error)}`);
    }
  }
}

const buffer = Buffer.allocUnsafe(CHUNK_BYTES);

/**
 * Whether a file is old enough for its digest to be cached. File times advance in ticks, on some disks of whole
 * seconds, so a file that has just changed could change again and keep the same times.
 */
function isSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? 2000 : 50);
}
