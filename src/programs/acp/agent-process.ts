import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { type Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk/unstable';
import { codeOf } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json/json.ts';
import { excerpt } from '../shared/excerpt.ts';
import { Failure } from '../shared/failure.ts';
import { killGroup } from '../shared/process-group.ts';

/** How long a message may take to follow a line that was none. Some agents print a banner first. */
const NOISE_MS = 10_000;
const EXIT_MS = 300;
const KEPT_CHARS = 2000;
/** Gemini CLI prints this where its messages should be, and then waits for a code to be typed. */
const SIGN_IN = /visit the following URL to authorize/i;

/** An ACP agent's process. */
export class AgentProcess {
  readonly stream: Stream;
  /** Rejects when the agent is gone, or is plainly not speaking the protocol. */
  readonly lost: Promise<never>;
  readonly #child: ChildProcessByStdio<Writable, Readable, Readable>;
  readonly #closed: Promise<unknown>;
  #lose: (failure: Failure) => void = () => {};
  #isAnswerDue = true;
  #noise: { line: string; fuse: NodeJS.Timeout } | undefined;
  #stderr = '';

  constructor([program = '', ...args]: string[], env: NodeJS.ProcessEnv, onLog: (line: string) => void) {
    this.lost = new Promise((_, reject) => {
      this.#lose = reject;
    });
    const child = spawn(program, args, { env, detached: true, stdio: 'pipe' });
    this.#child = child;
    this.#closed = new Promise((resolve) => child.once('close', resolve));
    child.on('error', (error) => {
      const problem = codeOf(error) === 'ENOENT' ? 'was not found' : `cannot be run (${codeOf(error)})`;
      this.#lose(new Failure('missing_agent', `${program} ${problem}`));
    });
    child.once('exit', async (code, signal) => {
      await Promise.race([this.#closed, delay(EXIT_MS)]);
      this.#lose(this.#explainExit(signal ?? `code ${code}`));
    });
    child.stdin.on('error', () => {});
    createInterface({ input: child.stderr }).on('line', (line) => {
      process.stderr.write(`${line}\n`);
      this.#stderr = `${this.#stderr}\n${line}`.slice(-KEPT_CHARS);
      onLog(line);
    });
    this.stream = ndJsonStream(Writable.toWeb(child.stdin), this.#messagesIn(child.stdout));
  }

  /** Until its next message, a stray line may be all the answer that it will give. */
  expectAnswer(): void {
    this.#isAnswerDue = true;
  }

  /** Closes its input, which asks it to exit, and then kills what is left. */
  async end(): Promise<void> {
    clearTimeout(this.#noise?.fuse);
    this.#child.stdin.end();
    await Promise.race([this.#closed, delay(EXIT_MS)]);
    killGroup(this.#child);
  }

  /** The SDK answers a stray line with an error and waits on, so an agent that prints only those would hang it. */
  #messagesIn(output: Readable): ReadableStream<Uint8Array> {
    const lines = createInterface({ input: output });
    let isWanted = true;
    return new ReadableStream({
      start: (controller) => {
        lines.on('line', (line) => this.#isMessage(line) && isWanted && controller.enqueue(Buffer.from(`${line}\n`)));
        lines.on('close', () => isWanted && controller.close());
      },
      cancel() {
        isWanted = false;
      },
    });
  }

  #isMessage(line: string): boolean {
    if ((tryParseJson(line, 'rounded') as { jsonrpc?: unknown } | undefined)?.jsonrpc) {
      clearTimeout(this.#noise?.fuse);
      this.#noise = undefined;
      this.#isAnswerDue = false;
      return true;
    }
    if (!line.trim()) return false;
    console.error(line);
    if (SIGN_IN.test(line)) this.#lose(new Failure('login', 'it wants a person to open a browser'));
    // While it works, only a broken message matters: that may have been the answer that we wait for.
    if (this.#isAnswerDue || line.includes('"jsonrpc"'))
      this.#noise ??= { line, fuse: setTimeout(() => this.#lose(garbled(line)), NOISE_MS) };
    return false;
  }

  #explainExit(ending: string): Failure {
    if (this.#noise) return garbled(this.#noise.line);
    const lines = stripVTControlCharacters(this.#stderr)
      .split('\n')
      .filter((line) => /\w/.test(line));
    const said = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1);
    return new Failure('crashed', `it exited with ${ending} before its turn was over${said ? `: ${said}` : ''}`);
  }
}

function garbled(line: string): Failure {
  return new Failure('garbled', `this is not ACP: ${excerpt(stripVTControlCharacters(line), KEPT_CHARS)}`);
}
