import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { codeOf, StepError } from '../../core/errors.ts';
import type { ProcessGroup } from '../../core/journal/run-events.ts';
import { openPipe } from './pipes.ts';
import { startTimeOf } from './process-table.ts';

/** On the command's first line, so that bash's line numbers are the author's. */
const WAIT_FOR_RELEASE = 'read -u3 _ || exit; exec 3<&-; ';

export interface Launch {
  /** Bash source. It comes from a definition or from us, and never holds a value: those go in `args` or `env`. */
  script: string;
  args?: string[];
  cwd: string;
  env: Record<string, string>;
  /** The path of a file to read as standard input. */
  stdin: string | undefined;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface Exited {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/**
 * A shell in its own process group that runs nothing until it is released. That lets the engine record the group
 * first: if the engine dies in between, the shell exits, and no process is left that the journal does not know.
 */
export class HeldProcess {
  readonly group: ProcessGroup;
  readonly exited: Promise<Exited>;
  /** Resolves when no process holds its stdout or stderr any more. */
  readonly drained: Promise<unknown>;
  readonly #gate: Socket;
  readonly #readers: Socket[];

  static async start(launch: Launch): Promise<HeldProcess> {
    const { script, args = [], cwd, env, stdin, onStdout, onStderr } = launch;
    const pipes = [openPipe(onStdout), openPipe(onStderr)];
    const feed = stdin === undefined ? undefined : openSync(stdin, 'r');
    try {
      const child = spawn('bash', ['--norc', '-eo', 'pipefail', '-c', WAIT_FOR_RELEASE + script, 'bash', ...args], {
        cwd,
        env,
        detached: true,
        stdio: [feed ?? 'ignore', ...pipes.map((pipe) => pipe?.childEnd ?? 'pipe'), 'pipe'],
      });
      if (child.pid === undefined) throw await new Promise((resolve) => child.once('error', resolve));
      const readers = [
        pipes[0]?.reader ?? child.stdout?.on('data', onStdout),
        pipes[1]?.reader ?? child.stderr?.on('data', onStderr),
      ];
      return new HeldProcess(child, child.pid, readers as Socket[]);
    } catch (error) {
      throw explain(error);
    } finally {
      for (const fd of [feed, ...pipes.map((pipe) => pipe?.childEnd)]) if (fd !== undefined) closeSync(fd);
    }
  }

  private constructor(child: ChildProcess, pid: number, readers: Socket[]) {
    this.group = { pid, startedAt: startTimeOf(pid) };
    this.exited = new Promise((resolve) => child.once('exit', (code, signal) => resolve({ code, signal })));
    this.drained = Promise.all(
      readers.map((reader) => new Promise((resolve) => reader.once('end', resolve).once('close', resolve))),
    );
    this.#readers = readers;
    // A shell that meets a syntax error exits without reading.
    this.#gate = (child.stdio[3] as Socket).on('error', () => {});
  }

  release(): void {
    this.#gate.write('\n');
  }

  /** Lets this process exit although something in the background still holds the pipes. */
  detach(): void {
    this.#gate.destroy();
    for (const reader of this.#readers) reader.unref();
  }
}

function explain(error: unknown): unknown {
  const code = codeOf(error);
  if (code === 'E2BIG')
    return new StepError('The environment is too large in all. Pass the larger values through stdin or a file.');
  if (code === 'ENOENT')
    return new StepError('bash was not found on the PATH of the step. Install it, or mend PATH under "env".');
  return code?.startsWith('E') ? new StepError(`The process could not be started (${code}).`) : error;
}
