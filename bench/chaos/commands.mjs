import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Writable } from 'node:stream';
import { CLI } from '../support.mjs';

const { main } = createRequire(import.meta.url)('../../dist/cli.cjs');

/** How a command that outlives its kill may exit. An answer can lose a race, and an upgrade can find the folder busy. */
const EXITS = { run: [0, 3], resume: [0, 3, 5], answer: [0, 5], signal: [0], upgrade: [0, 4], worker: [0], serve: [0] };

/** What a process may complain of if the database restarted during its life. */
const OUTAGE = /Postgres|Connection terminated|ECONNRE|EPIPE|terminating connection|database system is/;

/** Runs commands in one project. It counts those that it kills, and notes any that end badly. */
export class Commands {
  kills = Object.fromEntries(Object.keys(EXITS).map((name) => [name, 0]));
  faults = [];
  databaseRestarts = 0;
  /** The ids of the processes that are alive. */
  alive = new Set();
  #options;
  #nodeFlags;
  /** For each command, a moving average of the milliseconds until it first prints. */
  #startUp = new Map();
  #inProcess = Promise.resolve();

  constructor(cwd, env, nodeFlags) {
    this.#options = { cwd, env };
    this.#nodeFlags = nodeFlags;
  }

  get killed() {
    return Object.values(this.kills).reduce((sum, count) => sum + count);
  }

  /** Starts a real process. `working` resolves when it first prints, or ends without having printed. */
  start(...args) {
    const [name] = args;
    const [began, restarts] = [performance.now(), this.databaseRestarts];
    const options = { ...this.#options, stdio: ['ignore', 'pipe', 'pipe'] };
    const child = spawn(process.execPath, [...this.#nodeFlags, CLI, ...args], options);
    this.alive.add(child.pid);
    const printed = { stdout: '', stderr: '' };
    for (const pipe of Object.keys(printed)) child[pipe].on('data', (text) => (printed[pipe] += text));
    const done = once(child, 'close').then(([code, signal]) => {
      this.alive.delete(child.pid);
      if (signal === 'SIGKILL') this.kills[name]++;
      const complaints = printed.stderr.split('\n').filter((line) => line.includes('"level":"error"'));
      if (signal === null && !EXITS[name].includes(code)) complaints.push(printed.stderr);
      const isExcused = (text) => restarts < this.databaseRestarts && OUTAGE.test(text);
      if (printed.stderr.includes('This is a bug') || !complaints.every(isExcused))
        this.faults.push(`${args.join(' ')} ended with ${signal ?? code}: ${printed.stdout}${printed.stderr}`);
      return printed.stdout;
    });
    const first = Promise.race([once(child.stdout, 'data'), once(child.stderr, 'data')]).then(() => {
      const ms = performance.now() - began;
      this.#startUp.set(name, 0.8 * (this.#startUp.get(name) ?? ms) + 0.2 * ms);
    });
    return { child, done, working: Promise.race([first, done]) };
  }

  /** The time that a command takes to start. Kills are timed in multiples of it, so that they suit any machine. */
  startUpOf(name) {
    return this.#startUp.get(name) ?? 300;
  }

  /**
   * Starts a process, SIGKILLs it, and gives what it printed. A quarter are killed at about the moment when they record
   * what they were asked. The rest are killed after they first print, within `span` times their start-up time.
   */
  async kill(random, args, span = 0.6) {
    const { child, done, working } = this.start(...args);
    const [isEarly, share] = [random() < 1 / 4, random()];
    const startUp = this.startUpOf(args[0]);
    if (!isEarly) await working;
    const timer = setTimeout(() => child.kill('SIGKILL'), startUp * (isEarly ? 0.8 + 0.3 * share : span * share ** 2));
    return done.finally(() => clearTimeout(timer));
  }

  /**
   * Runs a command that is not to be killed in this process, and gives what it printed. They run one at a time, since
   * one that waited for another's SQLite transaction would block the thread that both are on.
   */
  here(...args) {
    const printed = this.#inProcess.then(async () => {
      let text = '';
      const sink = (keep) => new Writable({ write: (chunk, _, next) => next(void keep(chunk)) });
      const { cwd, env } = this.#options;
      const [stdout, stderr] = [sink((chunk) => (text += chunk)), sink(() => {})];
      await main(args, { stdin: {}, stdout, stderr, env, cwd: () => cwd, on() {}, emit() {} });
      return text;
    });
    this.#inProcess = printed;
    return printed;
  }

  async json(...args) {
    return JSON.parse(await this.here(...args, '--json'));
  }
}
