import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../core/errors.ts';
import { entriesOf, entryAt } from '../../files/entries.ts';
import { followed } from '../../files/links.ts';
import { newId } from '../../ids.ts';
import type { Child, Command, Sinks } from '../../process/child.ts';
import type { Project } from '../../project/project.ts';
import type { Confinement } from '../confinement.ts';
import { type Mount, stateAt } from '../layout/mounts.ts';
import { GuardWatch, type Reports } from './guard-watch.ts';
import { MirrorFolder } from './mirror-folder.ts';

/** The longest tick of the clock that the kernel takes file times from. */
const FILE_CLOCK_TICK_MS = 10;

type Place = Pick<Command, 'cwd' | 'env'>;

interface GuardPlan {
  mounts: Mount[];
  /** The mirrors that the sandbox uses, by the real folder of each. */
  mirrored: Map<string, MirrorFolder>;
  /** The guarded paths in folders that have no mirror. */
  watched: string[];
  /** The guarded paths that may not be read either. */
  secrets: string[];
}

/**
 * Protects what mounts alone cannot: a guarded path that is missing, or that an editor replaces, in a folder that a
 * step can write.
 *
 * An agent gets a `MirrorFolder` in place of each such folder. A mirror's subfolders cannot be removed or renamed,
 * which scripts often do where they work. So a script gets a mirror only of the project's folder and of other
 * workflows' folders, and not if its command removes a subfolder there. A `GuardWatch` covers the folders that have no
 * mirror.
 */
export class ProjectGuard {
  readonly #project: Project;
  readonly #run: string;
  /** The mirrors made so far, keyed by what each was made from, so that later steps can reuse them. */
  readonly #mirrors = new Map<string, MirrorFolder>();

  constructor(project: Project, run: string) {
    this.#project = project;
    this.#run = run;
  }

  /**
   * Makes a sandbox's mirrors before it starts. Making a hard link updates a file's change time, and if that happened
   * during the step, the file would count as one that the step wrote.
   */
  async prepare(wanted: Confinement, launch: Place): Promise<void> {
    const { mirrored } = this.#enterMirrors(wanted, launch);
    for (const mirror of mirrored.values()) mirror.abandon();
    if (mirrored.size > 0) await delay(FILE_CLOCK_TICK_MS);
  }

  /**
   * Starts the guarded sandbox with `start`. The child counts as exited only once its writes are in the real folders.
   */
  async around(
    wanted: Confinement,
    launch: Place & Pick<Sinks, 'onStderr'>,
    start: (sandbox: Confinement) => Promise<Child>,
  ): Promise<Child> {
    const { mounts, mirrored, watched, secrets } = this.#enterMirrors(wanted, launch);
    const { onStderr } = launch;
    const reports: Reports = {
      concern: (text) => onStderr(Buffer.from(`\nCONCERNS: ${text}\n`)),
      failure: (text) => onStderr(Buffer.from(`\n${text}\n`)),
    };
    const watch = new GuardWatch(this.#project, watched, secrets, reports);
    const finish = async (): Promise<boolean> => {
      try {
        for (const [folder, mirror] of mirrored)
          for (const path of mirror.leave().map((name) => this.#project.shorten(join(folder, name))))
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

  /** Removes the run's mirrors. No step may be running. */
  close(): void {
    if (this.#mirrors.size > 0) removeMirrors(this.#project, this.#run);
    this.#mirrors.clear();
  }

  #enterMirrors(wanted: Confinement, launch: Place): GuardPlan {
    const { of, guarded = [], removes = [] } = wanted;
    const secrets = [this.#project.envFile, followed(this.#project.envFile)];
    const stateOf = (folder: string): Mount['as'] => stateAt(of, wanted.mounts, folder);
    // A `.env` needs guarding in a read-only folder too, since the step could read one that the user saves there
    // meanwhile.
    const open = guarded.filter((path) =>
      ['writable', ...(secrets.includes(path) ? ['read-only'] : [])].includes(stateOf(dirname(path))),
    );
    let { mounts } = wanted;
    const mirrored = new Map<string, MirrorFolder>();
    for (const folder of new Set(open.map(dirname))) {
      const needsReal = removes.some((path) => dirname(path) === folder && stateOf(path) === 'writable');
      if (of === 'script' && (needsReal || !this.#isOutsideOwnWork(folder, launch))) continue;
      const as = stateOf(folder) === 'writable' ? 'writable' : 'read-only';
      const names = guarded.filter((path) => dirname(path) === folder).map((path) => basename(path));
      const withSubfolders = withOwnMounts(mounts, folder, as);
      const mirror = this.#enter(folder, names, withSubfolders);
      if (!mirror) continue;
      mirrored.set(folder, mirror);
      mounts = withMount(withSubfolders, { path: folder, as, from: mirror.path });
    }
    return { mounts, mirrored, watched: open.filter((path) => !mirrored.has(dirname(path))), secrets };
  }

  /** Whether it is the project's folder or a workflow's, and not one that the script works in. */
  #isOutsideOwnWork(folder: string, { cwd, env }: Place): boolean {
    const { root, workflowsDir } = this.#project;
    const own = [cwd, env.WORKFLOW_DIR ?? cwd].map(followed);
    return (folder === root || dirname(folder) === workflowsDir) && !own.includes(folder);
  }

  /** Starts using a mirror of a folder. Returns undefined if the file system does not allow one. */
  #enter(folder: string, guarded: string[], mounts: Mount[]): MirrorFolder | undefined {
    const mounted = [
      ...mounts.filter(({ path }) => path !== '/' && dirname(path) === folder).map(({ path }) => basename(path)),
      ...guarded.filter((name) => entryAt(join(folder, name))?.isSymbolicLink()),
    ];
    const identities = mounted.map((name) => entryAt(join(folder, name))).map((at) => `${at?.ino} ${at?.birthtimeNs}`);
    const key = JSON.stringify([folder, guarded, mounted, identities]);
    let mirror = this.#mirrors.get(key);
    if (!mirror) {
      if (entryAt(folder)?.dev !== entryAt(followed(this.#project.storeDir))?.dev || folder === '/') return undefined;
      mirror = new MirrorFolder(join(mirrorsFolder(this.#project, this.#run), newId('f')), folder, guarded, mounted);
      this.#mirrors.set(key, mirror);
    }
    try {
      mirror.enter();
      return mirror;
    } catch {
      mirror.abandon();
      return undefined;
    }
  }
}

/** Removes a run's mirrors, including any that a dead runner left. */
export function removeMirrors(project: Project, run: string): void {
  rmSync(mirrorsFolder(project, run), { recursive: true, force: true });
}

/** Mirrors are stored in the store's folder, which no step can see. */
function mirrorsFolder({ storeDir }: Project, run: string): string {
  return join(storeDir, `stand-ins-${run}`);
}

/** Gives each subfolder a mount of its own, which is how a mirror shows the real subfolders. */
function withOwnMounts(mounts: Mount[], folder: string, as: 'writable' | 'read-only'): Mount[] {
  return entriesOf(folder)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name))
    .filter((path) => !mounts.some((mount) => mount.path === path && mount.as !== 'fixed'))
    .reduce((all, path) => withMount(all, { path, as }), mounts);
}

/** Adds a mount. It replaces any other at the same path, and comes before the mounts inside it. */
function withMount(mounts: Mount[], mount: Mount): Mount[] {
  const others = mounts.filter(({ path, as }) => path !== mount.path || as === 'fixed');
  return [...others, mount].sort((a, b) => a.path.length - b.path.length);
}
