import { resolve } from 'node:path';
import { localCaller } from '../../app/access/caller.ts';
import { type App, findProject, openApp } from '../../app/app.ts';
import type { StoreOptions } from '../../app/open-store.ts';
import type { Actor } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import { shellWord } from '../../core/shell/command-words.ts';
import type { Project } from '../../host/project/project.ts';
import { type Style, styleFor } from './render/style.ts';
import { safe } from './render/text.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function isOnTerminal(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

/** One invocation of the command line: where it is, who is there, and what it has opened. */
export class Session {
  readonly json: boolean;
  readonly style: Style = styleFor(process.stdout);
  /** A person can be asked something. */
  readonly isInteractive: boolean;
  /** How the user calls us, for the commands that we suggest. */
  program = ['countersign'];
  #folder: string | undefined;
  #app: App | undefined;
  #stop: AbortController | undefined;

  constructor({ json, folder }: { json: boolean; folder: string | undefined }) {
    this.json = json;
    this.#folder = folder;
    this.isInteractive = !json && isOnTerminal();
  }

  get cwd(): string {
    try {
      return resolve(this.#folder ?? '.');
    } catch {
      throw new CountersignError('usage', 'The folder that you are in has been removed.', {
        hint: 'Change to another.',
      });
    }
  }

  get project(): Project {
    return findProject(this.cwd);
  }

  /** Goes on as if `-C` had named another folder. */
  moveTo(folder: string): void {
    this.#folder = folder;
  }

  async app(options: StoreOptions = {}): Promise<App> {
    this.#app ??= await openApp(this.project, { ...options, warn: (text) => this.warn(safe(text)) });
    return this.#app;
  }

  async caller(): Promise<Actor> {
    return localCaller(await this.app(), isOnTerminal() ? 'tty' : 'cli');
  }

  /** Aborts, with the signal's name, on Ctrl-C. Asking for it is what keeps Ctrl-C from ending the process at once. */
  get signal(): AbortSignal {
    if (!this.#stop) {
      const stop = new AbortController();
      this.#stop = stop;
      for (const name of STOP_SIGNALS) process.on(name, () => stop.abort(name));
    }
    return this.#stop.signal;
  }

  /** A command that the user can paste, from where they are. */
  command(...words: string[]): string {
    return [...this.program, ...(this.#folder === undefined ? [] : ['-C', this.#folder]), ...words]
      .map(shellWord)
      .join(' ');
  }

  /** The same for an answer, with its options in brackets: as a bare `a|b`, pasting it would answer `a`. */
  answerCommand(decision: string, options: { id: string }[], ...flags: string[]): string {
    return `${this.command('answer', decision, ...flags)} <${options.map(({ id }) => id).join('|')}>`;
  }

  /** Text for people. With `--json`, stdout holds one value and nothing else. */
  say(text: string): void {
    if (!this.json) process.stdout.write(`${text}\n`);
  }

  warn(text: string): void {
    process.stderr.write(`${text}\n`);
  }

  async close(): Promise<void> {
    await this.#app?.close();
  }
}
