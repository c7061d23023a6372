import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import script from './spawner.bash?raw';

/** A short run is not worth the extra process. */
const DIRECT_SPAWNS_FIRST = 8;
const MAX_IDLE = 8;
const MAX_REQUEST_BYTES = 64 * 1024;
/** Variables that a shell cannot pass on unchanged, and the spawner's own. */
const SPECIAL =
  /^(_|BASH|COMP_|HIST|PS\d$|E?UID$|PPID$|GROUPS$|SHELLOPTS$|SHLVL$|S?RANDOM$|SECONDS$|LINENO$|EPOCH|OPT|IFS$|FUNCNAME$|DIRSTACK$|PIPESTATUS$|POSIXLY_CORRECT$)/;
const KILLED = 128 + 9;

const idle: Spawner[] = [];
let requests = 0;
let isAvailable = process.platform === 'linux';

export interface SpawnRequest {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** The paths to open as stdin, stdout and stderr. */
  stdio: string[];
}

/** A started process. It holds fd 3, on which `release` writes a line. */
export interface Spawned {
  pid: number;
  /** Its exit code, or 128 plus the signal that ended it. */
  exited: Promise<number>;
  release(): void;
}

/**
 * Forking Node costs 2 ms and more as it grows, and blocks it meanwhile. So a busy engine has small shells start
 * its processes. Undefined where that would not give just what a direct spawn gives.
 */
export async function spawnCheaply(request: SpawnRequest): Promise<Spawned | undefined> {
  if (!isAvailable || ++requests <= DIRECT_SPAWNS_FIRST) return undefined;
  const variables = Object.entries(request.env).map(([name, value]) => `${name}=${value}`);
  const fields = [...request.stdio, request.cwd, String(variables.length), ...variables, ...request.argv];
  const message = `${fields.map((field) => Buffer.byteLength(field)).join(' ')}\n${fields.join('')}`;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: bash uses these two inside itself, and miscounts them
  const isPlain = message.length < MAX_REQUEST_BYTES && !/[\0\x01\x7f]/.test(message) && !fields.includes('');
  if (!isPlain || Object.keys(request.env).some((name) => SPECIAL.test(name))) return undefined;
  return (idle.pop() ?? new Spawner()).start(message);
}

class Spawner {
  readonly #shell: ChildProcess;
  readonly #requests: Socket;
  readonly #answers: Socket;
  readonly #lines: string[] = [];
  #onLine: () => void = () => {};
  #isGone = false;
  #hasWorked = false;

  constructor() {
    const env = { PATH: process.env.PATH };
    this.#shell = spawn('bash', ['--norc', '-c', script], {
      cwd: '/',
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore', 'pipe', 'pipe'],
    });
    const [, answers, , requests, lifeline] = this.#shell.stdio as unknown as Socket[];
    this.#answers = answers as Socket;
    this.#requests = requests as Socket;
    // The shell may be gone before its last answer is read, so only the end of the answers is the end of it.
    const hangUp = (): void => void requests?.destroy();
    this.#shell.on('error', () => this.#end()).on('exit', hangUp);
    this.#requests.on('error', hangUp).unref();
    lifeline?.on('error', () => {}).unref();
    this.#answers.on('error', () => {}).on('close', () => this.#end());
    // Each line is one small write, so a chunk holds whole lines.
    this.#answers.on('data', (chunk) => {
      this.#lines.push(...String(chunk).trim().split('\n'));
      this.#onLine();
    });
  }

  async start(message: string): Promise<Spawned | undefined> {
    this.#shell.ref();
    this.#answers.ref();
    const pid = this.#isGone ? undefined : await this.#nextNumber();
    if (pid === undefined) {
      isAvailable &&= this.#hasWorked;
      return undefined;
    }
    this.#hasWorked = true;
    this.#requests.write(message);
    let isOver = false;
    const exited = this.#nextNumber().then((code = KILLED) => {
      isOver = true;
      this.#shell.unref();
      this.#answers.unref();
      // After a failure, part of the request may be left unread.
      if (code === 0 && idle.length < MAX_IDLE) idle.push(this);
      else this.#end();
      return code;
    });
    return { pid, exited, release: () => void (isOver || this.#requests.write('\n')) };
  }

  async #nextNumber(): Promise<number | undefined> {
    while (this.#lines.length === 0 && !this.#isGone) {
      await new Promise<void>((resolve) => {
        this.#onLine = resolve;
      });
    }
    return this.#lines.length > 0 ? Number(this.#lines.shift()) : undefined;
  }

  #end(): void {
    this.#isGone = true;
    for (const stream of this.#shell.stdio) stream?.destroy();
    this.#onLine();
  }
}
