import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { allOf, type Child, type Exit, type Sinks, signalCode } from './child.ts';
import { findBash } from './find-program.ts';
import LOOP from './launcher.sh?raw';
import { Pipe } from './pipes.ts';
import { shellSource } from './shell-source.ts';

export interface Launched extends Child {
  /** Writes to its fd 3. */
  send(text: string): void;
  /** Starts passing on its output. False if it is too late for that: it has printed something, or ended. */
  attach(sinks: Sinks): boolean;
  /** Ends a child that is still waiting to read fd 3, and the launcher with it. */
  dismiss(): Promise<unknown>;
  /** Resolves when the child next writes to fd 3. */
  heard(): Promise<unknown>;
}

/**
 * A small shell that starts one child after another. Forking Node takes longer than a short step does, and holds up
 * the event loop meanwhile.
 */
export class Launcher {
  /** Resolves when the shell has gone. */
  readonly gone: Promise<unknown>;
  readonly #orders: Socket;
  readonly #reports: Socket;
  /** Only those that can be used again. */
  #pipes: Pipe[];
  readonly #lines: string[] = [];
  #partial = '';
  #onReport: (() => void) | undefined;
  #state: 'idle' | 'busy' | 'retired' = 'idle';
  #child: number | undefined;
  #isSilent = false;

  /** Undefined where there are no real pipes, or no room for another process. */
  static open(): Launcher | undefined {
    const pipes = [Pipe.take(), Pipe.take()].filter((pipe) => pipe !== undefined);
    const shell = pipes.length === 2 ? spawnLoop(pipes) : undefined;
    if (shell) return new Launcher(shell, pipes);
    for (const pipe of pipes) pipe.giveBack();
    return undefined;
  }

  private constructor(shell: ChildProcess, pipes: Pipe[]) {
    this.#pipes = pipes;
    this.#orders = (shell.stdio[3] as Socket).on('error', () => {});
    this.#reports = (shell.stdio[4] as Socket).on('error', () => {});
    this.#reports.on('data', (chunk) => this.#read(String(chunk))).once('close', () => this.#fallSilent());
    // Ending our side, rather than closing it, lets the last report arrive, and stops the watcher of a killed shell.
    this.gone = new Promise((resolve) => shell.once('exit', resolve)).then(() => this.#reports.end());
  }

  get isIdle(): boolean {
    return this.#state === 'idle';
  }

  /** Undefined if the launcher does not work, in which case nothing has run. */
  async start(order: string, sinks?: Sinks): Promise<Launched | undefined> {
    const [stdout, stderr] = this.#pipes as [Pipe, Pipe];
    let isTooLate = false;
    const miss = (): void => {
      isTooLate = true;
    };
    const attach = (to: Sinks | undefined): boolean => {
      if (isTooLate) return false;
      stdout.sink = to?.onStdout ?? miss;
      stderr.sink = to?.onStderr ?? miss;
      return true;
    };
    attach(sinks);
    this.#state = 'busy';
    this.#orders.write(`${Buffer.byteLength(order)}\n${order}`);
    const pid = await this.#nextNumber();
    if (pid === undefined) return void this.#finish(undefined);
    this.#child = pid;
    const exited = this.#nextNumber().then((code) => {
      miss();
      return this.#finish(code);
    });
    return {
      pid,
      exited,
      attach,
      release: () => void this.#orders.write('\n'),
      send: (text) => void this.#orders.write(text),
      heard: () => new Promise((resolve) => this.#orders.once('data', resolve)),
      dismiss: () => {
        // Once it has ended, the launcher may have another child.
        if (this.#child === pid) this.retire();
        return exited;
      },
    };
  }

  /** Ends the shell, once a child that has been released is done. */
  retire(): void {
    if (this.#state === 'idle') this.#givePipesBack();
    this.#state = 'retired';
    this.#orders.destroy();
  }

  /** With no code, the launcher was killed. Its child is then taken to have been, and is ended like any that failed. */
  #finish(code: number | undefined): Exit {
    this.#child = undefined;
    const held = this.#pipes.map((pipe) => pipe.finish());
    const drained = allOf(held);
    this.#pipes = this.#pipes.filter((_, index) => !held[index]);
    const wasRetired = this.#state === 'retired';
    this.#state = 'idle';
    if (wasRetired || code !== 0 || drained) this.retire();
    return { code: code ?? signalCode('SIGKILL'), drained };
  }

  #givePipesBack(): void {
    for (const pipe of this.#pipes.splice(0)) pipe.giveBack();
  }

  async #nextNumber(): Promise<number | undefined> {
    while (this.#lines.length === 0 && !this.#isSilent)
      await new Promise<void>((resolve) => {
        this.#onReport = resolve;
      });
    const line = this.#lines.shift();
    return line === undefined ? undefined : Number(line);
  }

  #read(text: string): void {
    const lines = (this.#partial + text).split('\n');
    this.#partial = lines.pop() ?? '';
    this.#lines.push(...lines);
    this.#onReport?.();
  }

  #fallSilent(): void {
    this.#isSilent = true;
    if (this.isIdle) this.retire();
    this.#onReport?.();
  }
}

/** If the system refuses, the plain start that follows reports why. */
function spawnLoop(pipes: Pipe[]): ChildProcess | undefined {
  try {
    const shell = spawn(findBash(), ['--norc', '-c', shellSource(LOOP)], {
      argv0: 'countersign launcher',
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe', ...pipes.map(({ readEnd }) => readEnd)],
    }).on('error', () => {});
    return shell.pid === undefined ? undefined : shell;
  } catch {
    return undefined;
  }
}
