import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { codeOf, StepError } from '../../core/errors.ts';
import type { ProcessGroup } from '../../core/journal/run-events.ts';
import { type Confinement, confined } from '../sandbox/bubblewrap.ts';
import { findProgram } from './find-program.ts';
import { openPipe, type Pipe } from './pipes.ts';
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
  sandbox?: Confinement | undefined;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
  /** Opens fd 4. It is a socket, so no process that was not handed it can open it through /proc. */
  onTrace?: ((chunk: Buffer) => void) | undefined;
}

/**
 * A shell in its own process group that runs nothing until it is released. That lets the engine record the group
 * first: if the engine dies in between, the shell exits, and no process is left that the journal does not know.
 */
export interface HeldProcess {
  group: ProcessGroup;
  release(): void;
  /** Asks it to stop, with a line on fd 4. */
  askToStop(): void;
  /** Its exit code, or 128 plus the signal that ended it. */
  exited: Promise<number>;
  /** Resolves when no process holds its stdout or stderr any more. */
  drained: Promise<unknown>;
  /** Lets this process exit although something in the background still holds the pipes. */
  detach(): void;
}

interface Spawned extends Pick<HeldProcess, 'release' | 'askToStop' | 'exited'> {
  pid: number;
  /** Without real pipes, Node's own sockets carry the output. */
  sockets: unknown[];
}

export async function startHeld(launch: Launch): Promise<HeldProcess> {
  const { script, args = [], cwd, sandbox } = launch;
  const bash = findProgram('bash');
  if (!bash) throw new StepError('bash is not on the PATH. Install it: every step runs under it.');
  const shell = (source: string): string[] => [bash, '--norc', '-eo', 'pipefail', '-c', source, 'bash', ...args];
  const argv = sandbox ? confined(sandbox, cwd, shell(script)) : shell(WAIT_FOR_RELEASE + script);
  const pipes = [openPipe(launch.onStdout), openPipe(launch.onStderr)];
  const closeOurEnds = (): void => {
    for (const pipe of pipes) if (pipe) closeSync(pipe.childEnd);
  };
  try {
    const { pid, exited, release, askToStop, sockets } = await spawnGated(argv, launch, pipes);
    const readers = sockets.flatMap((socket, index) => pipes[index]?.reader ?? socket ?? []) as Socket[];
    return {
      group: { pid, startedAt: startTimeOf(pid) },
      exited: exited.finally(closeOurEnds),
      drained: Promise.all(
        readers.map((reader) => new Promise((resolve) => reader.once('end', resolve).once('close', resolve))),
      ),
      release,
      askToStop,
      detach: () => {
        for (const reader of readers) reader.unref();
      },
    };
  } catch (error) {
    closeOurEnds();
    throw explain(error);
  }
}

async function spawnGated(
  [file = '', ...args]: string[],
  launch: Launch,
  pipes: (Pipe | undefined)[],
): Promise<Spawned> {
  const { cwd, env, stdin, onStdout, onStderr, onTrace } = launch;
  const input = openSync(stdin ?? '/dev/null', 'r');
  try {
    const child = spawn(file, args, {
      cwd,
      env,
      detached: true,
      stdio: [input, ...pipes.map((pipe) => pipe?.childEnd ?? 'pipe'), 'pipe', onTrace ? 'pipe' : 'ignore'],
    });
    if (child.pid === undefined) throw await new Promise((resolve) => child.once('error', resolve));
    // A shell that meets a syntax error exits without reading.
    const gate = (child.stdio[3] as Socket).on('error', () => {});
    const channel = (child.stdio[4] as Socket | null)?.on('error', () => {});
    const exited = new Promise<number>((resolve) =>
      child.once('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0))),
    );
    return {
      pid: child.pid,
      exited: exited.finally(() => gate.destroy()),
      release: () => void gate.write('\n'),
      askToStop: () => void channel?.write('stop\n'),
      sockets: [
        child.stdout?.on('data', onStdout),
        child.stderr?.on('data', onStderr),
        onTrace && channel?.on('data', onTrace),
      ],
    };
  } finally {
    closeSync(input);
  }
}

function explain(error: unknown): unknown {
  const code = codeOf(error);
  if (code === 'E2BIG')
    return new StepError('The environment is too large in all. Pass the larger values through stdin or a file.');
  if (code === 'ERR_INVALID_ARG_VALUE') return new StepError('The command holds a NUL byte.');
  return code?.startsWith('E') ? new StepError(`The process could not be started (${code}).`) : error;
}
