import { mkdirSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../files/files.ts';
import { newId } from '../ids.ts';
import type { Child, Command, Sinks } from '../process/child.ts';
import type { Launched } from '../process/launcher.ts';
import type { Launchers } from '../process/launchers.ts';
import { orderFor } from '../process/order.ts';
import { ATTEMPT_VARIABLE, readProc } from '../process/process-table.ts';
import { awaitingOrder, type Confinement, INIT } from './bubblewrap.ts';

/** Setting up a sandbox takes about as long as this many short steps. */
const COUNT = 3;
/** Among the run's sealed folders, where no other step can write. */
const FOLDER = 'steps';
const PREFIX = '.spare';

interface Spare {
  /** All that it was made from, but for its output folder. */
  shape: string;
  outputDir: string;
  /** Undefined if it did not come up. */
  ready: Promise<Launched | undefined>;
}

/**
 * Scripts' sandboxes, set up while the steps before them run. Only a spare's output folder is not known yet. It
 * mounts an empty one, which is renamed into place and takes the mount along.
 */
export class SpareSandboxes {
  readonly #runDir: string;
  readonly #launchers: Launchers;
  readonly #spares: Spare[] = [];

  constructor(runDir: string, launchers: Launchers) {
    this.#runDir = runDir;
    this.#launchers = launchers;
  }

  /** Gives the oldest, held, if it is exactly the sandbox that is wanted, and has more like that one set up. */
  async use(wanted: Confinement, shell: Command, sinks: Sinks): Promise<Child | undefined> {
    const { of, outputDir } = wanted;
    if (of !== 'script' || outputDir === undefined) return undefined;
    const shape = shapeOf(wanted);
    const spare = this.#spares.shift();
    while (this.#spares.length < COUNT) this.#spares.push(this.#setUp(wanted, outputDir, shape));

    // Bubblewrap would have set PWD.
    const order = orderFor({ ...shell, env: { ...shell.env, PWD: shell.cwd } });
    const child = await spare?.ready;
    if (child && order && spare?.shape === shape) {
      renameSync(spare.outputDir, outputDir);
      // A shell runs nothing between braces until it has read them whole.
      const release = (): void => child.send(`{ ${order}\n${INIT}}\n`);
      if (hasMounts(child.pid, wanted) && child.attach(sinks)) return { pid: child.pid, exited: child.exited, release };
    }
    mkdirSync(outputDir, { recursive: true });
    if (spare) await discard(spare);
    return undefined;
  }

  async close(): Promise<void> {
    await Promise.all(this.#spares.splice(0).map(discard));
  }

  #setUp(like: Confinement, emptyDir: string, shape: string): Spare {
    const folder = join(this.#runDir, FOLDER, newId(PREFIX));
    // The attempt's own folder is moved out of the way and used again, since removing one can wait on the disk.
    if (statOf(emptyDir)) renameSync(emptyDir, folder);
    else mkdirSync(folder);
    const outputDir = realpathSync.native(folder);
    const mounts = like.mounts.map((mount) => (mount.path === emptyDir ? { ...mount, path: outputDir } : mount));
    const argv = awaitingOrder({ ...like, mounts });
    const started = this.#launchers.start({ argv, cwd: '/', env: { [ATTEMPT_VARIABLE]: this.#runDir }, stdin: 3 });
    return { shape, outputDir, ready: started.then((child) => child && onceSetUp(child)) };
  }
}

/** Removes the folders of the spares that a dead runner had. */
export function removeSpares(runDir: string): void {
  const folder = join(runDir, FOLDER);
  for (const name of statOf(folder) ? readdirSync(folder) : [])
    if (name.startsWith(PREFIX)) rmSync(join(folder, name), { recursive: true, force: true });
}

function onceSetUp(child: Launched): Promise<Launched | undefined> {
  child.send('echo >&3\n');
  return Promise.race([child.heard().then(() => child), child.exited.then(() => undefined)]);
}

async function discard({ ready, outputDir }: Spare): Promise<void> {
  await (await ready)?.dismiss();
  rmSync(outputDir, { recursive: true, force: true });
}

/** A sandbox also starts from the mounts that the host has at the time. */
function shapeOf({ outputDir, mounts, ...rest }: Confinement): string {
  return JSON.stringify([rest, mounts.filter(({ path }) => path !== outputDir)]) + readProc('self', 'mountinfo');
}

/** Asks the kernel, since replacing a file such as `.env` takes away the mount on it. */
function hasMounts(bubblewrap: number, { mounts }: Confinement): boolean {
  const init = readProc(bubblewrap, `task/${bubblewrap}/children`)?.trim();
  const table = (init && readProc(init, 'mountinfo')) || '';
  const mounted = new Set(table.split('\n').map((line) => line.split(' ', 5)[4]));
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return mounts.every(({ path, as }) => as === 'fixed' || mounted.has(path.replace(/[ \t\n\\]/g, octal)));
}
