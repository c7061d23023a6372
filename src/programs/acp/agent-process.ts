import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { type Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk/unstable';
import { codeOf } from '../../core/errors.ts';
import { tryParseJson } from '../../core/json/json.ts';
import { excerpt } from '../turn/excerpt.ts';
import { Failure } from '../turn/failure.ts';
import { killGroup } from '../turn/process-group.ts';

/** How long to wait for a message after a line that is not one. Some agents print a banner first. */
const STRAY_LINE_MS = 10_000;
const EXIT_MS = 300;
const ERROR_CHARS = 2000;
/** Gemini CLI prints this on stdout when it is not signed in, and then waits for a code to be typed. */
const SIGN_IN = /visit the following URL to authorize/i;

/** An ACP agent's process. */
export class AgentProcess {
  readonly stream: Stream;
  /** Rejects when the agent is gone, or is plainly not speaking the protocol. */
  readonly failed: Promise<never>;
  readonly #child: ChildProcessByStdio<Writable, Readable, Readable>;
  readonly #closed: Promise<unknown>;
  #fail: (failure: Failure) => void = () => {};
  #isAnswerDue = true;
  #strayLine: { line: string; timer: NodeJS.Timeout } | undefined;
  #stderr = '';

  constructor([program = '', ...args]: string[], env: NodeJS.ProcessEnv, onLog: (line: string) => void) {
    this.failed = new Promise((_, reject) => {
      this.#fail = reject;
    });
    const child = spawn(program, args, { env, detached: true, stdio: 'pipe' });
    this.#child = child;
    this.#closed = new Promise((resolve) => child.once('close', resolve));
    child.on('error', (error) => {
      const problem = codeOf(error) === 'ENOENT' ? 'was not found' : `cannot be run (${codeOf(error)})`;
      this.#fail(new Failure('missing_agent', `${program} ${problem}`));
    });
    child.once('exit', async (code, signal) => {
      await Promise.race([this.#closed, delay(EXIT_MS)]);
      this.#fail(this.#explainExit(signal ?? `code ${code}`));
    });
    child.stdin.on('error', () => {});
    createInterface({ input: child.stderr }).on('line', (line) => {
      process.stderr.write(`${line}\n`);
      this.#stderr = `${this.#stderr}\n${line}`.slice(-ERROR_CHARS);
      onLog(line);
    });
    this.stream = ndJsonStream(Writable.toWeb(child.stdin), this.#messagesIn(child.stdout));
  }

  /** Starts a timeout if the agent prints anything that is not ACP before its next message. */
  expectAnswer(): void {
    this.#isAnswerDue = true;
  }

  /** Closes the agent's stdin, which asks it to exit, and then kills any of its processes that remain. */
  async end(): Promise<void> {
    clearTimeout(this.#strayLine?.timer);
    this.#child.stdin.end();
    await Promise.race([this.#closed, delay(EXIT_MS)]);
    killGroup(this.#child);
  }

  /**
   * Passes on only the lines that are ACP messages. The SDK answers any other line with an error and keeps waiting, so
   * an agent that does not speak ACP would hang it.
   */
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
      clearTimeout(this.#strayLine?.timer);
      this.#strayLine = undefined;
      this.#isAnswerDue = false;
      return true;
    }
    if (!line.trim()) return false;
    console.error(line);
    if (SIGN_IN.test(line)) this.#fail(new Failure('login', 'it wants a person to open a browser'));
    // While the agent works, stray output is harmless. A broken message is not, because it may be the response that is
    // awaited.
    if (this.#isAnswerDue || line.includes('"jsonrpc"'))
      this.#strayLine ??= { line, timer: setTimeout(() => this.#fail(garbled(line)), STRAY_LINE_MS) };
    return false;
  }

  #explainExit(ending: string): Failure {
    if (this.#strayLine) return garbled(this.#strayLine.line);
    const lines = stripVTControlCharacters(this.#stderr)
      .split('\n')
      .filter((line) => /\w/.test(line));
    const said = lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1);
    return new Failure('crashed', `it exited with ${ending} before its turn was over${said ? `: ${said}` : ''}`);
  }
}

function garbled(line: string): Failure {
  return new Failure('garbled', `this is not ACP: ${excerpt(stripVTControlCharacters(line), ERROR_CHARS)}`);
}
