import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { newId } from '../ids.ts';
import type { Child, Command, Sinks } from '../process/child.ts';
import type { Project } from '../project/project.ts';
import type { Confinement } from './bubblewrap.ts';
import { GuardWatch, type Reports } from './guard-watch.ts';
import { followed } from './links.ts';
import { type Mount, stateAt } from './mounts.ts';
import { entryAt, StandIn } from './stand-in.ts';
import { entriesOf } from './system-view.ts';

/** The kernel's longest. */
const FILE_CLOCK_TICK_MS = 10;

type Place = Pick<Command, 'cwd' | 'env'>;

interface Guarding {
  mounts: Mount[];
  /** By the real folder. */
  entered: Map<string, StandIn>;
  /** The guarded paths in folders that have no stand-in. */
  watched: string[];
  /** Those that may not be read either. */
  secrets: string[];
}

/**
 * Guards what mounts alone cannot: a path that is missing, or that an editor replaces, in a folder that a step can write.
 * An agent gets a stand-in for each such folder. In a stand-in no subfolder can be removed or renamed, which scripts often
 * do where they work. So a script gets one only for the project's folder and other workflows', unless it names a subfolder
 * there to remove. The rest are watched.
 */
export class ProjectGuard {
  readonly #project: Project;
  readonly #run: string;
  /** By all that each was made from, so that a later step with the same needs can use it again. */
  readonly #standIns = new Map<string, StandIn>();

  constructor(project: Project, run: string) {
    this.#project = project;
    this.#run = run;
  }

  /**
   * Makes a sandbox's stand-ins ahead of its start. A hard link gives a file a new change time, by which it would
   * otherwise count among those that the step wrote.
   */
  async prepare(wanted: Confinement, launch: Place): Promise<void> {
    const { entered } = this.#enterStandIns(wanted, launch);
    for (const standIn of entered.values()) standIn.abandon();
    if (entered.size > 0) await delay(FILE_CLOCK_TICK_MS);
  }

  /** Has `start` set up the guarded sandbox. The child counts as exited once what it wrote is in the real folders. */
  async around(
    wanted: Confinement,
    launch: Place & Pick<Sinks, 'onStderr'>,
    start: (sandbox: Confinement) => Promise<Child>,
  ): Promise<Child> {
    const { mounts, entered, watched, secrets } = this.#enterStandIns(wanted, launch);
    const { onStderr } = launch;
    const reports: Reports = {
      concern: (text) => onStderr(Buffer.from(`\nCONCERNS: ${text}\n`)),
      failure: (text) => onStderr(Buffer.from(`\n${text}\n`)),
    };
    const watch = new GuardWatch(this.#project, watched, secrets, reports);
    const finish = async (): Promise<boolean> => {
      try {
        for (const [folder, standIn] of entered)
          for (const path of standIn.leave().map((name) => this.#project.shorten(join(folder, name))))
            reports.concern(`It tried to create ${path}, which no step may do. That was thrown away.`);
        await watch.stop();
        return true;
      } catch (error) {
        reports.failure(`What it wrote in the project could not be put in place: ${messageOf(error)}`);
        return false;
      }
    };
    const child = await start({ ...wanted, mounts }).catch(async (error) => {
      await finish();
      throw error;
    });
    watch.start(child.pid);
    const exited = child.exited.then(async (exit) => ((await finish()) ? exit : { ...exit, code: exit.code || 1 }));
    return { ...child, exited };
  }

  /** No step may be running. */
  close(): void {
    if (this.#standIns.size > 0) removeStandIns(this.#project, this.#run);
    this.#standIns.clear();
  }

  #enterStandIns(wanted: Confinement, launch: Place): Guarding {
    const { of, guarded = [], removes = [] } = wanted;
    const secrets = [this.#project.envFile, followed(this.#project.envFile)];
    const stateOf = (folder: string): Mount['as'] => stateAt(of, wanted.mounts, folder);
    // A read-only folder would show a new `.env`.
    const open = guarded.filter((path) =>
      ['writable', ...(secrets.includes(path) ? ['read-only'] : [])].includes(stateOf(dirname(path))),
    );
    let { mounts } = wanted;
    const entered = new Map<string, StandIn>();
    for (const folder of new Set(open.map(dirname))) {
      const needsReal = removes.some((path) => dirname(path) === folder && stateOf(path) === 'writable');
      if (of === 'script' && (needsReal || !this.#isForeign(folder, launch))) continue;
      const as = stateOf(folder) === 'writable' ? 'writable' : 'read-only';
      const names = guarded.filter((path) => dirname(path) === folder).map((path) => basename(path));
      const withSubfolders = withOwnMounts(mounts, folder, as);
      const standIn = this.#enter(folder, names, withSubfolders);
      if (!standIn) continue;
      entered.set(folder, standIn);
      mounts = withMount(withSubfolders, { path: folder, as, from: standIn.path });
    }
    return { mounts, entered, watched: open.filter((path) => !entered.has(dirname(path))), secrets };
  }

  /** Whether it is the project's folder or a workflow's, and not one that the script works in. */
  #isForeign(folder: string, { cwd, env }: Place): boolean {
    const { root, workflowsDir } = this.#project;
    const own = [cwd, env.WORKFLOW_DIR ?? cwd].map(followed);
    return (folder === root || dirname(folder) === workflowsDir) && !own.includes(folder);
  }

  /** Undefined if the disk does not allow one. */
  #enter(folder: string, guarded: string[], mounts: Mount[]): StandIn | undefined {
    const mounted = [
      ...mounts.filter(({ path }) => path !== '/' && dirname(path) === folder).map(({ path }) => basename(path)),
      ...guarded.filter((name) => entryAt(join(folder, name))?.isSymbolicLink()),
    ];
    const identities = mounted.map((name) => entryAt(join(folder, name))).map((at) => `${at?.ino} ${at?.birthtimeNs}`);
    const key = JSON.stringify([folder, guarded, mounted, identities]);
    let standIn = this.#standIns.get(key);
    if (!standIn) {
      if (entryAt(folder)?.dev !== entryAt(followed(this.#project.storeDir))?.dev || folder === '/') return undefined;
      standIn = new StandIn(join(standInsOf(this.#project, this.#run), newId('f')), folder, guarded, mounted);
      this.#standIns.set(key, standIn);
    }
    try {
      standIn.enter();
      return standIn;
    } catch {
      standIn.abandon();
      return undefined;
    }
  }
}

/** Also for those that a dead runner had. */
export function removeStandIns(project: Project, run: string): void {
  rmSync(standInsOf(project, run), { recursive: true, force: true });
}

/** Beside the store, which no step sees. */
function standInsOf({ storeDir }: Project, run: string): string {
  return join(storeDir, `stand-ins-${run}`);
}

/** Gives each of a folder's subfolders a mount of its own, by which a stand-in leads to it. */
function withOwnMounts(mounts: Mount[], folder: string, as: 'writable' | 'read-only'): Mount[] {
  return entriesOf(folder)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name))
    .filter((path) => !mounts.some((mount) => mount.path === path && mount.as !== 'fixed'))
    .reduce((all, path) => withMount(all, { path, as }), mounts);
}

/** Puts a mount in the place of any at its path, and before those that lie in it. */
function withMount(mounts: Mount[], mount: Mount): Mount[] {
  const others = mounts.filter(({ path, as }) => path !== mount.path || as === 'fixed');
  return [...others, mount].sort((a, b) => a.path.length - b.path.length);
}
