import { spawnSync } from 'node:child_process';
import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { entryAt } from '../../files/entries.ts';
import { newId } from '../../ids.ts';
import type { Project } from '../../project/project.ts';
import { firstProcessOf, mountInRunningSandbox, pause } from './running-sandbox.ts';
import { watchFolder } from './watch-folder.ts';

/**
 * How long to wait for a removed file to come back. Some editors, and git, remove a file before they write the new one.
 */
const SAVE_MS = 500;
const POLL_MS = 5;

export interface Reports {
  concern(text: string): void;
  /** The step has been ended, for this reason. */
  failure(text: string): void;
}

/**
 * Protects the guarded paths in folders that a step has directly, with no `MirrorFolder`.
 *
 * A path that exists has a mount on it, so the step cannot replace it. If it is replaced, the user did that, and the
 * new file gets a mount too. A path that is missing, or is a link, cannot have a mount, so whatever appears there is
 * moved away.
 */
export class GuardWatch {
  readonly #project: Project;
  /** The guarded paths that the step may not read either. */
  readonly #hidden: string[];
  readonly #reports: Reports;
  /** What should be at each guarded path. */
  readonly #known: Map<string, Entry>;
  readonly #setAside = new Map<string, string>();
  #stopWatching: (() => void)[] = [];
  #checking = Promise.resolve();
  #isOver = false;

  /** Create this before the sandbox starts, so that no change in between is missed. */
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
      // A failure is reported later, when `stop` awaits the checks.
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
      if (now.type === 'missing' || mountInRunningSandbox(first, path, this.#hidden.includes(path))) return;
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
  // A new file often reuses the inode of one that was just removed, so its creation time is compared too.
  return { type: 'mounted', identity: `${stats.ino} ${stats.birthtimeNs}` };
}

function isSame(one: Entry, other: Entry): boolean {
  return one.type === other.type && one.identity === other.identity;
}
