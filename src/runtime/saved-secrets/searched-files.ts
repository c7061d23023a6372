import { mkdirSync, readFileSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256 } from '../../core/hash.ts';
import type { Secret } from '../../core/masking/search.ts';
import { unlessDiskFull } from '../../host/disk/disk.ts';
import { SETTLED_MS, statOf } from '../../host/files/files.ts';
import { writeWhole } from '../../host/files/write-whole.ts';
import type { Project } from '../../host/project/project.ts';

/** Stands for one version of a file, wherever it is moved. A program cannot set a file's ctime back. */
export function stampOf({ dev, ino, size, ctimeMs }: Stats): string {
  return `${dev} ${ino} ${size} ${ctimeMs}`;
}

/**
 * The files in which a workflow's last search found none of some secrets, so that the next reads only what has changed.
 * The list is in the store's folder, where no step can add to it. Its first line is a hash of the secrets' values.
 */
export class SearchedFiles {
  readonly #file: string;
  readonly #heading: string;
  readonly #before: Set<string>;
  readonly #now = new Set<string>();
  readonly #began = Date.now();
  #hasGrown = false;

  constructor({ storeDir }: Project, workflow: string, secrets: Secret[]) {
    const names = [...new Set(secrets.map(({ name }) => name))];
    this.#file = join(storeDir, 'searched-files', sha256(JSON.stringify([workflow, names])));
    this.#heading = sha256(JSON.stringify(secrets));
    const [heading, ...stamps] = statOf(this.#file) ? readFileSync(this.#file, 'utf8').split('\n') : [];
    this.#before = new Set(heading === this.#heading ? stamps : []);
  }

  isClean(stats: Stats): boolean {
    const stamp = stampOf(stats);
    if (this.#before.has(stamp)) this.#now.add(stamp);
    return this.#before.has(stamp);
  }

  markClean(stats: Stats): void {
    if (this.#began - stats.ctimeMs <= SETTLED_MS) return;
    this.#now.add(stampOf(stats));
    this.#hasGrown = true;
  }

  /** Files that this search did not come across are dropped, which keeps the list from growing with every run. */
  save(): void {
    if (!this.#hasGrown) return;
    try {
      mkdirSync(dirname(this.#file), { recursive: true });
      writeWhole(this.#file, [this.#heading, ...this.#now].join('\n'));
    } catch (error) {
      unlessDiskFull(error);
    }
  }
}
