import { lstatSync, realpathSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { copyWithTimes, unlessGone } from '../../host/files/copy-tree.ts';
import { readRange, sync } from '../../host/files/files.ts';
import { fileIdentity, type OpenFiles } from '../../host/process/open-files.ts';

const PATIENCE_MS = 5000;
const RETRY_MS = 20;
const SQLITE_HEADER = 'SQLite format 3\0';
/** A SQLite database is its own file and these two. SQLite rebuilds the third, `-shm`, from them. */
const SQLITE_PARTS = ['', '-wal', '-journal'];
const SQLITE_SUFFIX = /-(wal|journal|shm)$/;

interface Copied {
  source: Buffer;
  copy: Buffer;
  realPath: string;
  /** The source as it was just before it was copied. */
  before: Stats | undefined;
}

/**
 * Makes sure that copies of files that steps may write are whole. A copy is whole if, at some moment after it was made,
 * no step had the source open for writing and the source had not changed since the copy began. A log and a SQLite
 * database stay open for as long as a step runs, and need not be closed: any beginning of a log is usable, and SQLite
 * recovers from its files as they were at any one moment.
 */
export class WholeFiles {
  readonly #files: Copied[] = [];

  /** Call this just before a file is copied. */
  note(source: Buffer, copy: Buffer): void {
    this.#files.push({ source, copy, realPath: realpathSync.native(source), before: statIfFile(source) });
  }

  /** Copies again each file that was being written. Returns the paths of those for which no whole copy was made. */
  async settle(openFiles: () => OpenFiles): Promise<string[]> {
    const open = openFiles();
    let torn = this.#files.filter((file) => !isWhole(file, open) && !belongsToDatabase(file.source));
    for (const began = performance.now(); torn.length > 0 && performance.now() - began < PATIENCE_MS; ) {
      await delay(RETRY_MS);
      const left: Copied[] = [];
      for (const file of torn) if (!(await copyAgain(file, openFiles).catch(unlessGone))) left.push(file);
      torn = left;
    }
    return torn.map(({ source }) => source.toString());
  }
}

/** Replaces the first copy only with one that is whole, and returns whether it did. */
async function copyAgain({ source, copy, realPath }: Copied, openFiles: () => OpenFiles): Promise<boolean> {
  const stats = statIfFile(source);
  if (!stats) return true;
  // A step may have put a link into the path meanwhile, which must not lead the backup to files that steps cannot read.
  if (realpathSync.native(source) !== realPath) return false;
  const isSqlite = isDatabase(source.toString());
  const writers = (): OpenFiles => (isSqlite ? new Map() : openFiles());
  if (writers().get(fileIdentity(stats)) === 'written') return false;

  const folder = copy.subarray(0, copy.lastIndexOf('/'));
  const parts = (isSqlite ? SQLITE_PARTS : ['']).map((suffix) => ({
    source: extend(source, suffix),
    copy: extend(copy, suffix),
    next: extend(folder, `/.countersign-copy${suffix}`),
    before: statIfFile(extend(source, suffix)),
  }));
  try {
    for (const part of parts) if (part.before) await copyWithTimes(part.source, part.next);
    const open = writers();
    if (!parts.every((part) => isUnchanged(part, open))) return false;
    for (const part of parts) {
      // A journal that has gone since the first copy must not be replayed. It stays as an empty file, as it was counted.
      if (!part.before && !statIfFile(part.copy)) continue;
      if (!part.before) writeFileSync(part.next, '');
      sync(part.next);
      renameSync(part.next, part.copy);
    }
    sync(folder);
    return true;
  } finally {
    for (const { next } of parts) rmSync(next, { force: true });
  }
}

function isWhole(file: Copied, open: OpenFiles): boolean {
  // A file that has been deleted was temporary, or belonged to a run that has ended.
  return !statIfFile(file.source) || isUnchanged(file, open);
}

/** `open` must be listed first. A step that closes the file before that has by then made its last change. */
function isUnchanged({ source, before }: Pick<Copied, 'source' | 'before'>, open: OpenFiles): boolean {
  const now = statIfFile(source);
  if (!now || !before) return now === before;
  if (fileIdentity(now) !== fileIdentity(before)) return false;
  const use = open.get(fileIdentity(now));
  const versionOf = ({ size, mtimeMs, ctimeMs }: Stats): string => `${size} ${mtimeMs} ${ctimeMs}`;
  return use ? use === 'appended' : versionOf(now) === versionOf(before);
}

/** Whether a file is one that SQLite keeps beside a database. It is copied together with that database. */
function belongsToDatabase(source: Buffer): boolean {
  const path = source.toString();
  return SQLITE_SUFFIX.test(path) && isDatabase(path.replace(SQLITE_SUFFIX, ''));
}

function isDatabase(path: string): boolean {
  try {
    return readRange(path, 0, SQLITE_HEADER.length).toString() === SQLITE_HEADER;
  } catch {
    return false;
  }
}

function extend(path: Buffer, suffix: string): Buffer {
  return Buffer.concat([path, Buffer.from(suffix)]);
}

function statIfFile(path: Buffer): Stats | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? stats : undefined;
}
