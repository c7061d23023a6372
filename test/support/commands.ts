// The three ways in which a test runs the built command line: in the test's own process, in a process that an earlier
// test has left idle, or in a new one.
import { type ChildProcess, fork, spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { Readable, Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { QUICK_START } from './quick-start.mjs';

const require = createRequire(import.meta.url);
const { useEnvironment } = require('./environment.cjs');

type Environment = Record<string, string>;

interface Place {
  cwd: string;
  env: Environment;
}

export type Started = ReturnType<typeof startInProcess> | ReturnType<typeof startProcess>;

/** The test's own environment, which `process.env` is not while a command runs in this process. */
export const TEST_ENVIRONMENT = { ...process.env };

export const WITH_FAKE_CLOCK = `--require ${JSON.stringify(require.resolve('./fake-clock.cjs'))}`;

const END_OF_COMMAND = /\0exit (\d+)\0/;

/** The working folder of each command that is now running in this process. */
const running: string[] = [];

const idleProcesses: ChildProcess[] = [];

/** Node reads its own variables only when it starts, and Countersign remembers what it found on the PATH. */
export function needsNewProcess({ env }: Place) {
  const changesNode = Object.entries(env).some(([name, value]) => /^NODE_/.test(name) && value !== WITH_FAKE_CLOCK);
  return changesNode || env.PATH !== TEST_ENVIRONMENT.PATH || Boolean(TEST_ENVIRONMENT.TEST_NEW_PROCESSES);
}

/** A process has one environment and one clock, so it serves one project at a time. */
export function isServingAnotherProject({ cwd }: Place) {
  return running.some((other) => other !== cwd);
}

/** Calls the command line's `main`, which saves a quarter of a second over starting Node. */
export function startInProcess(args: string[], { cwd, env }: Place) {
  const { main } = require('../../dist/cli.cjs');
  const output = { stdout: '', stderr: '' };
  const surroundings = Object.assign(new EventEmitter(), {
    stdin: Readable.from([]),
    stdout: textSink((text) => (output.stdout += text)),
    stderr: textSink((text) => (output.stderr += text)),
    env: { ...env },
    cwd: () => cwd,
  });
  const addWarning = (warning: Error) => surroundings.stderr.write(`${warning}\n`);
  process.on('warning', addWarning);
  running.push(cwd);
  useEnvironment(env);
  // SQLite blocks the thread while it waits for a lock, so two commands must not begin in one turn of the event loop.
  const done = nextTurn()
    .then(() => main(args, surroundings))
    .then(async (code) => {
      await nextTurn();
      return new Outcome(code, null, output);
    })
    .finally(() => {
      process.off('warning', addWarning);
      running.pop();
      if (running.length === 0) useEnvironment(TEST_ENVIRONMENT);
    });
  const signal = (name: NodeJS.Signals) => void surroundings.emit(name);
  const stop = () => {
    signal('SIGTERM');
    return done;
  };
  return { output, done, signal, stop };
}

/** Gives a command a process to itself, which has loaded Countersign already. A test may suspend it or kill it. */
export function startInReusedProcess(args: string[], place: Place) {
  const child =
    idleProcesses.pop() ??
    fork(require.resolve('./reused-process.cjs'), { silent: true, execArgv: QUICK_START, env: {} });
  const output = collectOutput(child);
  const done = new Promise<Outcome>((settle) => {
    const onClose = (code, signal) => settle(new Outcome(code, signal, output));
    const onData = () => {
      const [out, err] = [output.stdout, output.stderr].map((text) => END_OF_COMMAND.exec(text));
      if (!out || !err) return;
      for (const stream of [child.stdout, child.stderr]) stream.removeAllListeners('data');
      Object.assign(output, { stdout: output.stdout.slice(0, out.index), stderr: output.stderr.slice(0, err.index) });
      idleProcesses.push(child.off('close', onClose));
      settle(new Outcome(Number(out[1]), null, output));
    };
    child.on('close', onClose);
    for (const stream of [child.stdout, child.stderr]) stream.on('data', onData);
  });
  child.send({ args, ...place });
  // A real SIGTERM that came just after the command's end would reach the next command.
  const send = (signal: NodeJS.Signals) =>
    signal === 'SIGTERM' ? child.send({ signal }, () => {}) : child.kill(signal);
  return control(child, output, done, send);
}

export function startProcess(program: string, args: string[], place: Place) {
  const child = spawn(program, args, place);
  const output = collectOutput(child);
  const done = new Promise<Outcome>((settle, fail) => {
    child.on('error', fail).on('close', (code, signal) => settle(new Outcome(code, signal, output)));
  });
  return control(child, output, done, (signal) => child.kill(signal));
}

function collectOutput(child: ChildProcess) {
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return output;
}

function control(
  child: ChildProcess,
  output: { stdout: string; stderr: string },
  done: Promise<Outcome>,
  send: (signal: NodeJS.Signals) => unknown,
) {
  // Once the command has ended, its process may be running another.
  let hasEnded = false;
  const noteEnd = () => (hasEnded = true);
  done.then(noteEnd, noteEnd);
  const signal = (name: NodeJS.Signals) => void (hasEnded || send(name));
  const kill = (name: NodeJS.Signals = 'SIGKILL') => {
    signal(name);
    return done;
  };
  // SIGTERM comes first, so that the command ends the steps that it started.
  const stop = () => {
    const timer = setTimeout(kill, 10_000);
    return kill('SIGTERM').finally(() => clearTimeout(timer));
  };
  return { child, output, done, signal, kill, stop };
}

function textSink(append: (text: string) => void) {
  const decoder = new StringDecoder();
  return new Writable({
    write(bytes, _encoding, done) {
      append(decoder.write(bytes));
      done();
    },
  });
}

class Outcome {
  readonly code: number | null;
  readonly signal: string | null;
  readonly stdout: string;
  readonly stderr: string;

  constructor(code: number | null, signal: string | null, { stdout, stderr }) {
    Object.assign(this, { code, signal, stdout, stderr });
  }

  get json() {
    try {
      return JSON.parse(this.stdout);
    } catch {
      throw new Error(`It exited with ${this.code ?? this.signal} and printed no JSON:\n${this.stdout}${this.stderr}`);
    }
  }
}
