import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync } from 'node:fs';
import { Server, type Socket } from 'node:net';
import { constants } from 'node:os';
import { codeOf, StepError } from '../../core/errors.ts';
import { Pipe, type Sink } from './pipes.ts';
import { openInput } from './standard-input.ts';

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** Its standard input: the path of a file, or bytes. */
  stdin: string | Buffer | undefined;
}

export interface Sinks {
  onStdout: Sink;
  onStderr: Sink;
  /** Receives what the child writes to fd 4. That is a socket, so no other process can open it through /proc. */
  onTrace?: Sink | undefined;
  /** Each of these receives one listening socket, in order, which a Node program in the child sends over fd 5. */
  listeners?: ((server: Server) => void)[] | undefined;
}

export interface Exit {
  /** Its exit code, or 128 plus the signal that ended it. */
  code: number;
  /** Set if another process may still have the child's output open. It resolves when that output ends. */
  drained: Promise<unknown> | undefined;
}

/** A process that leads a group of its own, and waits on fd 3 to be released. */
export interface Child {
  pid: number;
  release(): void;
  /** Asks it to stop, with a line on fd 4. */
  askToStop?(): void;
  exited: Promise<Exit>;
}

/** Starts a command in a new process group, and passes its output to `sinks`. */
export async function spawnChild({ argv, cwd, env, stdin }: Command, sinks: Sinks): Promise<Child> {
  const { onStdout, onStderr, onTrace, listeners } = sinks;
  const [file = '', ...args] = argv;
  const input = openInput(stdin);
  const pipes: (Pipe | undefined)[] = [];
  try {
    for (const sink of [onStdout, onStderr]) {
      const pipe = Pipe.take();
      if (pipe) pipe.sink = sink;
      pipes.push(pipe);
    }
    const outputs = pipes.map((pipe) => pipe?.writeEnd ?? 'pipe');
    const stdio = [input, ...outputs, 'pipe' as const, onTrace ? ('pipe' as const) : ('ignore' as const)];
    const child = spawn(file, args, { cwd, env, detached: true, stdio: listeners ? [...stdio, 'ipc'] : stdio });
    if (child.pid === undefined) throw await new Promise((resolve) => child.once('error', resolve));
    if (listeners) takeListeners(child, [...listeners]);
    // A shell that meets a syntax error exits without reading fd 3, so a write to it may fail.
    const releaseSocket = (child.stdio[3] as Socket).on('error', () => {});
    const trace = (child.stdio[4] as Socket | null)?.on('error', () => {});
    // Without real pipes, Node's own sockets carry the output.
    const socketsEnded = [
      readSocket(child.stdout as Socket | null, onStdout),
      readSocket(child.stderr as Socket | null, onStderr),
      readSocket(trace, onTrace),
    ];
    const exited = new Promise<number>((resolve) =>
      child.once('exit', (code, signal) => resolve(code ?? signalCode(signal ?? 'SIGKILL'))),
    );
    return {
      pid: child.pid,
      release: () => void releaseSocket.write('\n'),
      askToStop: () => void trace?.write('stop\n'),
      exited: exited.then((code) => {
        releaseSocket.destroy();
        return { code, drained: allOf([...pipes.map(finish), ...socketsEnded]) };
      }),
    };
  } catch (error) {
    for (const pipe of pipes) finish(pipe);
    throw explain(error);
  } finally {
    closeSync(input);
  }
}

function signalCode(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** Waits for all of the promises. Returns undefined if there are none. */
function allOf(waits: (Promise<unknown> | undefined)[]): Promise<unknown> | undefined {
  return waits.some(Boolean) ? Promise.all(waits) : undefined;
}

/** Closes the IPC channel after the last socket has arrived, so that the step itself can never use the channel. */
function takeListeners(child: ChildProcess, waiting: NonNullable<Sinks['listeners']>): void {
  child.on('message', (_, server) => {
    if (server instanceof Server) waiting.shift()?.(server);
    if (waiting.length === 0 && child.connected) child.disconnect();
  });
}

/** The socket is unreferenced, since a background process may keep its other end open for ever. */
function readSocket(socket: Socket | null | undefined, sink: Sink | undefined): Promise<unknown> | undefined {
  if (!socket || !sink) return undefined;
  return new Promise((resolve) => socket.on('data', sink).once('end', resolve).once('close', resolve).unref());
}

function finish(pipe: Pipe | undefined): Promise<unknown> | undefined {
  const stillOpen = pipe?.finish();
  if (!stillOpen) pipe?.giveBack();
  return stillOpen;
}

function explain(error: unknown): unknown {
  const code = codeOf(error);
  if (code === 'E2BIG')
    return new StepError('The environment is too large in all. Pass the larger values through stdin or a file.');
  if (code === 'ERR_INVALID_ARG_VALUE') return new StepError('The command holds a NUL byte.');
  return code?.startsWith('E') ? new StepError(`The process could not be started (${code}).`) : error;
}
