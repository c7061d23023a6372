import { type FSWatcher, watch } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { codeOf } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { UNIT_MS } from '../../../core/time/duration.ts';
import { fingerprint } from '../../../host/files/files.ts';
import type { Writer } from '../../../host/store/store.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { isQueueFull } from '../intake/receive-event.ts';
import type { NoRun } from '../model/on/event-record.ts';
import type { FilesTrigger } from '../model/on/event-trigger.ts';
import { compareVersions, type FileVersion, stampOf } from '../model/on/file-version.ts';
import {
  findSeen,
  forgetSeen,
  listSeen,
  lockSource,
  readSource,
  replaceSeen,
  type Seen,
  type SourceId,
  updateSource,
} from '../store/sources.ts';
import type { Watcher, WatcherContext } from '../worker/watcher.ts';
import { type FoundFile, isBeingDownloaded, listFiles, splitPattern, statIfThere } from './list-files.ts';

const MIN_SWEEP_MS = 1000;
/** Many folders, or many files, are looked over less often, so that they cost no more to leave running. */
const SWEEP_MS_PER_FOLDER = 500;
const SWEEP_MS_PER_FILE = 20;
const FORGET_REMOVED_AFTER_MS = 30 * UNIT_MS.d;

/**
 * Finds the new and changed files of one `files` trigger by listing its folder, which also works on a network share and
 * for what came while nothing ran. A notification from the system only brings the next listing forward.
 */
export class FolderWatcher implements Watcher {
  isCaughtUp = false;
  readonly #runtime: Runtime;
  readonly #context: WatcherContext;
  readonly #trigger: FilesTrigger;
  readonly #id: SourceId;
  readonly #place: { folder: string; glob: string };
  /** The files that have not been dealt with, by path, and since when each has had its stamp. */
  #settling = new Map<string, { stamp: string; since: number }>();
  /** A copy of the store's rows, which only saves reading them. Every decision reads its row again. */
  #seen: Map<string, Seen> | undefined;
  #notifier: FSWatcher | undefined;
  #mayHaveChanged = true;
  #lookedAt = -Infinity;
  #fileCount = 0;
  #problem: string | undefined;

  constructor(runtime: Runtime, context: WatcherContext, workflow: string, trigger: FilesTrigger) {
    this.#runtime = runtime;
    this.#context = context;
    this.#trigger = trigger;
    this.#id = { workflow, source: trigger.source };
    this.#place = splitPattern(join(runtime.project.workflowsDir, workflow), trigger.pattern);
  }

  isDue({ uptime }: { uptime: number }): boolean {
    const sweepMs = (this.#context.folderCount() - 1) * SWEEP_MS_PER_FOLDER + this.#fileCount * SWEEP_MS_PER_FILE;
    const isActive = this.#mayHaveChanged || this.#settling.size > 0;
    return uptime - this.#lookedAt >= Math.max(isActive ? 0 : sweepMs, MIN_SWEEP_MS * 0.9);
  }

  async check(): Promise<void> {
    this.#mayHaveChanged = false;
    this.#lookedAt = performance.now();
    const files = await this.#list();
    this.#seen ??= await this.#load(files ?? []);
    const seen = this.#seen;
    const settling = new Map<string, { stamp: string; since: number }>();
    const settled: FoundFile[] = [];
    const now = performance.now();
    for (const file of files ?? []) {
      const [stamp, known] = [stampOf(file.stats), versionIn(seen.get(this.#keyOf(file)))];
      if (known?.stamp === stamp && !known.wasRemoved) continue;
      const earlier = this.#settling.get(file.path);
      settling.set(file.path, earlier?.stamp === stamp ? earlier : { stamp, since: now });
      if (earlier?.stamp === stamp && now - earlier.since >= this.#trigger.settleMs) settled.push(file);
    }
    this.#settling = settling;
    if (files) await this.#noteRemovals(seen, files);
    for (const file of settled) {
      if (this.#context.signal.aborted || (await isQueueFull(this.#runtime.store.db, this.#id.workflow))) break;
      if (await this.#offer(file)) await this.#refresh(seen, this.#keyOf(file));
    }
    this.isCaughtUp = settling.size === 0;
  }

  close(): void {
    this.#notifier?.close();
    this.#notifier = undefined;
  }

  /** Undefined while the folder cannot be read. */
  async #list(): Promise<FoundFile[] | undefined> {
    const { folder, glob } = this.#place;
    try {
      const files = await listFiles(folder, glob);
      this.#listen();
      this.#problem = undefined;
      this.#fileCount = files.length;
      return files;
    } catch (error) {
      const { workflow } = this.#id;
      const problem = `${workflow}: the folder ${folder} cannot be read (${codeOf(error)}). It will be tried again.`;
      if (problem !== this.#problem) this.#context.log('warn', 'files.unreadable', problem, { workflow });
      this.#problem = problem;
      this.close();
      return undefined;
    }
  }

  #listen(): void {
    try {
      this.#notifier ??= watch(this.#place.folder, { persistent: false }, () => {
        this.#mayHaveChanged = true;
      }).on('error', () => this.close());
    } catch {
      // The system has a limit on watches. Without one, files are still found at the next listing.
    }
  }

  /** With `catch_up: none`, the files that are there at the very first look are noted, and start nothing. */
  async #load(files: FoundFile[]): Promise<Map<string, Seen>> {
    const { store } = this.#runtime;
    if (this.#trigger.catchUp === 'none' && !(await readSource(store.db, this.#id)).hasLooked) {
      const rows: Seen[] = [];
      for (const file of files) rows.push(this.#row(this.#keyOf(file), (await readVersion(file)).version));
      await store.write(async (tx) => {
        if ((await lockSource(tx, this.#id)).hasLooked) return;
        for (const row of rows) await replaceSeen(tx, this.#id, undefined, row);
        await updateSource(tx, this.#id, { hasLooked: true });
      });
    }
    return listSeen(store.db, this.#id);
  }

  /** Returns false if the file turned out not to be finished. */
  async #offer(file: FoundFile): Promise<boolean> {
    const { store, project } = this.#runtime;
    const { path, stats } = file;
    if (await isBeingDownloaded(path)) return false;
    const before = await findSeen(store.db, this.#id, this.#keyOf(file));
    const { version, fault } = await readVersion(file);
    // Reading the file also makes a network share report its true size.
    const after = await statIfThere(path);
    if (!after || stampOf(after) !== version.stamp) return false;

    const claim = (tx: Writer): Promise<boolean> =>
      replaceSeen(tx, this.#id, before, this.#row(this.#keyOf(file), version));
    const change = compareVersions(versionIn(before), version);
    if (change === 'same') await store.write(claim);
    else {
      const event = { path, name: basename(path), size: stats.size, modified_at: isoTime(stats.mtimeMs) };
      const verdict =
        change === 'repeat' ? ({ outcome: change, reason: 'Its content has not changed.' } as const) : fault;
      await this.#context.receive({
        ...this.#id,
        kind: 'files',
        summary: project.shorten(path),
        event,
        verdict,
        claim,
      });
    }
    return true;
  }

  async #noteRemovals(seen: Map<string, Seen>, files: FoundFile[]): Promise<void> {
    const { store, clock } = this.#runtime;
    const present = new Set(files.map((file) => this.#keyOf(file)));
    for (const row of [...seen.values()].filter(({ key }) => !present.has(key))) {
      const version = versionIn(row) as FileVersion;
      if (!version.wasRemoved)
        await store.write((tx) => replaceSeen(tx, this.#id, row, this.#row(row.key, { ...version, wasRemoved: true })));
      else if (clock.now() - row.seenAt > FORGET_REMOVED_AFTER_MS)
        await store.write((tx) => forgetSeen(tx, this.#id, [row]));
      else continue;
      await this.#refresh(seen, row.key);
    }
  }

  async #refresh(seen: Map<string, Seen>, key: string): Promise<void> {
    const row = await findSeen(this.#runtime.store.db, this.#id, key);
    if (row) seen.set(key, row);
    else seen.delete(key);
  }

  /** The path is relative, so that moving the project or renaming the workflow makes no file look new. */
  #keyOf({ path }: FoundFile): string {
    return sha256(relative(this.#place.folder, path));
  }

  #row(key: string, version: FileVersion): Seen {
    return { key, version: JSON.stringify(version), seenAt: this.#runtime.clock.now() };
  }
}

function versionIn(seen: Seen | undefined): FileVersion | undefined {
  return seen && JSON.parse(seen.version);
}

async function readVersion({ path, stats }: FoundFile): Promise<{ version: FileVersion; fault?: NoRun }> {
  const known = { stamp: stampOf(stats), modifiedAt: stats.mtimeMs };
  try {
    return { version: { ...known, hash: (await fingerprint(path)).hash } };
  } catch (error) {
    const reason = `The file cannot be read (${codeOf(error)}).`;
    return { version: { ...known, hash: null }, fault: { outcome: 'refused', code: 'bad_event', reason } };
  }
}
