import { renameSync, rmSync, type Stats, statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { copyWithTimes, unlessGone } from '../../host/files/copy-tree.ts';
import { sync } from '../../host/files/files.ts';
import { fileIdentity, watchStepsOpenFiles } from '../../host/process/open-files.ts';

const PATIENCE_MS = 5000;
const RETRY_MS = 20;

interface Copied {
  source: Buffer;
  copy: Buffer;
  /** The source as it was just before it was copied. */
  before: Stats | undefined;
}

/**
 * Makes sure that copies of files that steps may write are whole. A copy is whole if, at some moment after it was made,
 * no step had the source open for writing and the source had not changed since the copy began.
 */
export class WholeFiles {
  readonly #files: Copied[] = [];

  /** Call this just before a file is copied. */
  note(source: Buffer, copy: Buffer): void {
    this.#files.push({ source, copy, before: statIfThere(source) });
  }

  /** Copies again each file that was being written. Returns the paths of those for which no whole copy was made. */
  async settle(): Promise<string[]> {
    const openFiles = watchStepsOpenFiles();
    const open = openFiles();
    let torn = this.#files.filter((file) => !isWhole(file, open));
    for (const began = performance.now(); torn.length > 0 && performance.now() - began < PATIENCE_MS; ) {
      await delay(RETRY_MS);
      const left: Copied[] = [];
      for (const file of torn) if (!(await copyAgain(file, openFiles))) left.push(file);
      torn = left;
    }
    return torn.map(({ source }) => source.toString());
  }
}

/** Replaces the first copy only with one that is whole, and returns whether it did. */
async function copyAgain({ source, copy }: Copied, openFiles: () => Set<string>): Promise<boolean> {
  const next = Buffer.concat([copy.subarray(0, copy.lastIndexOf('/') + 1), Buffer.from('.countersign-copy')]);
  const before = statIfThere(source);
  if (!before) return true;
  if (openFiles().has(fileIdentity(before))) return false;
  try {
    await copyWithTimes(source, next);
    if (!isWhole({ source, copy, before }, openFiles())) return false;
    sync(next);
    renameSync(next, copy);
    sync(copy.subarray(0, copy.lastIndexOf('/')));
    return true;
  } catch (error) {
    unlessGone(error);
    return false;
  } finally {
    rmSync(next, { force: true });
  }
}

/** `open` must be listed first. A step that closes the file before that has by then made its last change. */
function isWhole({ source, before }: Copied, open: Set<string>): boolean {
  const now = statIfThere(source);
  // A file that has been deleted was temporary, or belonged to a run that has ended.
  if (!now || !before) return !now;
  const versionOf = (stats: Stats): string => `${fileIdentity(stats)} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  return versionOf(now) === versionOf(before) && !open.has(fileIdentity(now));
}

function statIfThere(path: Buffer): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}
