import { spawnSync } from 'node:child_process';
import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { newId } from '../ids.ts';
import type { Project } from '../project/project.ts';
import { firstProcessOf, guardAgain, pause } from './running-sandbox.ts';
import { entryAt } from './stand-in.ts';
import { watchFolder } from './watch-folder.ts';

/** Some editors, and git, remove a file before they write the new one. */
const SAVE_MS = 500;
const POLL_MS = 5;

export interface Reports {
  concern(text: string): void;
  /** The step has been ended, for this reason. */
  failure(text: string): void;
}

/**
 * Looks after guarded paths in folders that a step has for real. The step cannot replace one that has a mount on it, so
 * that is the user's doing, and the new file gets a mount too. One that was missing, or is a link, can have no mount: what
 * appears in its place is moved out of the way.
 */
export class GuardWatch {
  readonly #project: Project;
  /** Those of the paths that may not be read either. */
  readonly #hidden: string[];
  readonly #reports: Reports;
  /** What is at each path, as far as it is guarded. */
  readonly #known: Map<string, Entry>;
  readonly #setAside = new Map<string, string>();
  #stopWatching: (() => void)[] = [];
  #checking = Promise.resolve();
  #isOver = false;

  /** Make it before the sandbox, so that no change falls between the two. */
  constructor(project: Project, paths: string[], hidden: string[], reports: Reports) {
    this.#hidden = hidden;
    this.#project = project;
    this.#reports = reports;
    this.#known = new Map(paths.map((path) => [path, entryOf(path)]));
  }

  start(bubblewrap: number): void {
    const check = (path: string): void => {
      if (!this.#known.has(path)) return;
      this.#checking = this.#checking.then(() => this.#check(bubblewrap, path));
      // `stop` reports a failure.
      this.#checking.catch(() => {});
    };
    const folders = new Set([...this.#known.keys()].map(dirname));
    this.#stopWatching = [...folders].map((folder) => watchFolder(folder, (name) => check(join(folder, name))));
    for (const path of this.#known.keys()) check(path);
  }

  /** Call it once the step has ended. */
  async stop(): Promise<void> {
    this.#isOver = true;
    for (const stop of this.#stopWatching) stop();
    await this.#checking;
    for (const [path, known] of this.#known) if (known.type !== 'mounted') this.#restore(path, known);
    for (const [path, place] of this.#setAside) {
      const [name, moved] = [path, place].map((whole) => this.#project.shorten(whole));
      this.#reports.concern(
        `${name} appeared while this step ran, and no step may create it, so it was moved to ${moved}. If you made it, move it back.`,
      );
    }
  }

  async #check(bubblewrap: number, path: string): Promise<void> {
    const known = this.#known.get(path) as Entry;
    if (known.type !== 'mounted') return this.#restore(path, known);
    if (isSame(known, entryOf(path))) return;
    while (!this.#isOver && !firstProcessOf(bubblewrap)) await delay(POLL_MS);
    const first = this.#isOver ? undefined : firstProcessOf(bubblewrap);
    if (!first) return;
    const resume = pause(first);
    try {
      for (let waited = 0; waited < SAVE_MS && !entryAt(path); waited += POLL_MS) await delay(POLL_MS);
      const now = entryOf(path);
      this.#known.set(path, now);
      if (now.type === 'missing' || guardAgain(first, path, this.#hidden.includes(path))) return;
      if (firstProcessOf(bubblewrap)) process.kill(first, 'SIGKILL');
      this.#reports.failure(
        `${this.#project.shorten(path)} was replaced while this step ran, and this host's sandbox cannot guard the new file, so the step was ended. Retry the run.`,
      );
    } finally {
      resume();
    }
  }

  #restore(path: string, known: Entry): void {
    const now = entryOf(path);
    if (isSame(known, now)) return;
    if (now.type !== 'missing') {
      const place = this.#setAside.get(path) ?? join(this.#project.dataDir, 'set-aside', newId('s'), basename(path));
      this.#setAside.set(path, place);
      mkdirSync(dirname(place), { recursive: true });
      rmSync(place, { recursive: true, force: true });
      // Unlike a rename, this also works from one disk to another.
      spawnSync('mv', ['-T', '--', path, place]);
    }
    if (known.type === 'link' && !entryAt(path)) symlinkSync(known.identity, path);
  }
}

interface Entry {
  type: 'missing' | 'link' | 'mounted';
  identity: string;
}

function entryOf(path: string): Entry {
  const stats = entryAt(path);
  if (!stats) return { type: 'missing', identity: '' };
  if (stats.isSymbolicLink()) return { type: 'link', identity: readlinkSync(path) };
  // A new file often gets the number of the one that was just removed.
  return { type: 'mounted', identity: `${stats.ino} ${stats.birthtimeNs}` };
}

function isSame(one: Entry, other: Entry): boolean {
  return one.type === other.type && one.identity === other.identity;
}
