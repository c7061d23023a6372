import { mkdirSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../files.ts';
import { newId } from '../ids.ts';
import type { Child, Command, Sinks } from '../process/child.ts';
import type { Launched } from '../process/launcher.ts';
import type { Launchers } from '../process/launchers.ts';
import { orderFor } from '../process/order.ts';
import { ATTEMPT_VARIABLE, readProc } from '../process/process-table.ts';
import { awaitingOrder, type Confinement, INIT } from './bubblewrap.ts';

/** Among the run's sealed folders, where no other step can write. */
const SPARES = 'steps';
const SPARE = '.spare';

/**
 * A script's sandbox, set up while the step before it runs, since that takes several times as long as a short step.
 * Only its output folder is not known yet. It mounts an empty one, which is renamed into place and takes the mount
 * along.
 */
export class SpareSandbox {
  readonly #shape: string;
  readonly #outputDir: string;
  readonly #hostMounts = mountTable('self');
  /** Undefined if it did not come up. */
  readonly #ready: Promise<Launched | undefined>;

  static canStandFor({ of, outputDir }: Confinement): boolean {
    return of === 'script' && outputDir !== undefined;
  }

  constructor(like: Confinement, runDir: string, launchers: Launchers) {
    const folder = join(runDir, SPARES, newId(SPARE));
    mkdirSync(folder);
    this.#outputDir = realpathSync.native(folder);
    this.#shape = shapeOf(like);
    const mounts = like.mounts.map((mount) =>
      mount.path === like.outputDir ? { ...mount, path: this.#outputDir } : mount,
    );
    const argv = awaitingOrder({ ...like, mounts });
    this.#ready = launchers
      .start({ argv, cwd: '/', env: { [ATTEMPT_VARIABLE]: runDir }, stdin: 3 })
      .then((child) => child && onceSetUp(child));
  }

  /** Starts a shell in it. If it is not exactly the sandbox that is wanted now, it is discarded instead. */
  async use(wanted: Confinement, shell: Command, sinks: Sinks): Promise<Child | undefined> {
    // Bubblewrap would have set PWD.
    const order = orderFor({ ...shell, env: { ...shell.env, PWD: shell.cwd } });
    const child = await this.#ready;
    if (child && order && wanted.outputDir && shapeOf(wanted) === this.#shape) {
      renameSync(this.#outputDir, wanted.outputDir);
      if (mountTable('self') === this.#hostMounts && hasMounts(child.pid, wanted) && child.attach(sinks)) {
        // A shell runs nothing between braces until it has read them whole.
        return { pid: child.pid, exited: child.exited, release: () => child.send(`{ ${order}\n${INIT}}\n`) };
      }
    }
    await this.discard();
    return undefined;
  }

  async discard(): Promise<void> {
    await (await this.#ready)?.dismiss();
    rmSync(this.#outputDir, { recursive: true, force: true });
  }
}

/** Removes the folders of the spares that a dead runner had. */
export function removeSpares(runDir: string): void {
  const folder = join(runDir, SPARES);
  for (const name of statOf(folder) ? readdirSync(folder) : [])
    if (name.startsWith(SPARE)) rmSync(join(folder, name), { recursive: true, force: true });
}

function onceSetUp(child: Launched): Promise<Launched | undefined> {
  child.send('echo >&3\n');
  return Promise.race([child.heard().then(() => child), child.exited.then(() => undefined)]);
}

function shapeOf({ outputDir, mounts, ...rest }: Confinement): string {
  return JSON.stringify([rest, mounts.filter(({ path }) => path !== outputDir)]);
}

/** Asks the kernel, since replacing a file such as `.env` takes away the mount on it. */
function hasMounts(bubblewrap: number, { mounts }: Confinement): boolean {
  const init = readProc(bubblewrap, `task/${bubblewrap}/children`)?.trim();
  const table = (init && mountTable(init)) || '';
  const mounted = new Set(table.split('\n').map((line) => line.split(' ', 5)[4]));
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return mounts.every(({ path }) => mounted.has(path.replace(/[ \t\n\\]/g, octal)));
}

function mountTable(pid: string): string | undefined {
  return readProc(pid, 'mountinfo');
}
