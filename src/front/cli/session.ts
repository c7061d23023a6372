import { isAbsolute, resolve } from 'node:path';
import { localCaller } from '../../app/access/caller.ts';
import { type App, findProject, openApp } from '../../app/app.ts';
import type { StoreOptions } from '../../app/open-store.ts';
import type { Actor } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import { shellWord } from '../../core/shell/command-words.ts';
import type { Project } from '../../host/project/project.ts';
import { hasProjectOrStore } from '../../host/project/require-project.ts';
import { FEATURES } from '../features.ts';
import { type Style, styleFor } from './render/style.ts';
import { safe } from './render/text.ts';
import type { Surroundings } from './surroundings.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One invocation of the command line: its folder, its streams, its caller and the app that it has opened. */
export class Session {
  readonly features = FEATURES;
  readonly json: boolean;
  readonly surroundings: Surroundings;
  /** The colours for stdout. */
  readonly style: Style;
  /** The colours for stderr, which may be a terminal when stdout is not. */
  readonly errorStyle: Style;
  /** Whether a person is at a terminal and can be prompted. */
  readonly isInteractive: boolean;
  /** The words that start the program, for the commands that we suggest. */
  program = ['countersign'];
  #folder: string | undefined;
  #app: App | undefined;
  #stop: AbortController | undefined;

  constructor(surroundings: Surroundings, { json, folder }: { json: boolean; folder: string | undefined }) {
    this.surroundings = surroundings;
    this.style = styleFor(surroundings.stdout, surroundings.env);
    this.errorStyle = styleFor(surroundings.stderr, surroundings.env);
    this.json = json;
    this.#folder = folder;
    this.isInteractive = !json && this.isOnTerminal;
  }

  get isOnTerminal(): boolean {
    return this.surroundings.stdout.isTTY === true && this.surroundings.stdin.isTTY === true;
  }

  get cwd(): string {
    const folder = this.#folder ?? '.';
    try {
      return isAbsolute(folder) ? resolve(folder) : resolve(this.surroundings.cwd(), folder);
    } catch {
      throw new CountersignError('usage', 'The folder that you are in has been removed.', {
        hint: 'Change to another.',
      });
    }
  }

  get project(): Project {
    return findProject(this.cwd);
  }

  /** Continues as if `-C` had named another folder. */
  moveTo(folder: string): void {
    this.#folder = folder;
  }

  async app(options: StoreOptions = {}): Promise<App> {
    if (this.#app) return this.#app;
    const { project } = this;
    // In the wrong folder every list is empty, which would read as "nothing needs you".
    if (!options.create && !hasProjectOrStore(project))
      this.warn(safe(`There is no project in ${project.root} or above it. Go to one, or name it with -C.`));
    this.#app = await openApp(project, {
      ...options,
      environment: this.surroundings.env,
      warn: (text) => this.warn(safe(text)),
    });
    return this.#app;
  }

  async caller(): Promise<Actor> {
    return localCaller(await this.app(), this.isOnTerminal ? 'tty' : 'cli');
  }

  /**
   * Aborts on Ctrl-C, with the signal's name as its reason. Until this is first read, Ctrl-C ends the process at once.
   */
  get signal(): AbortSignal {
    if (!this.#stop) {
      const stop = new AbortController();
      this.#stop = stop;
      for (const name of STOP_SIGNALS) this.surroundings.on(name, () => stop.abort(name));
    }
    return this.#stop.signal;
  }

  /** A command that the user can paste in their current folder. */
  command(...words: string[]): string {
    return [...this.program, ...(this.#folder === undefined ? [] : ['-C', this.#folder]), ...words]
      .map(shellWord)
      .join(' ');
  }

  /** An `answer` command with its options in angle brackets. Without them, pasting `a|b` would answer `a`. */
  answerCommand(decision: string, options: { id: string }[], ...flags: string[]): string {
    return `${this.command('answer', decision, ...flags)} <${options.map(({ id }) => id).join('|')}>`;
  }

  /** Prints text for people. It prints nothing with `--json`, where stdout must be one JSON value. */
  say(text: string): void {
    if (!this.json) this.surroundings.stdout.write(`${text}\n`);
  }

  warn(text: string): void {
    this.surroundings.stderr.write(`${text}\n`);
  }

  async close(): Promise<void> {
    await this.#app?.close();
  }
}
