import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import {
  isServingAnotherProject,
  needsNewProcess,
  type Started,
  startInProcess,
  startInReusedProcess,
  startProcess,
  TEST_ENVIRONMENT,
  WITH_FAKE_CLOCK,
} from './commands.ts';
import { QUICK_START } from './quick-start.mjs';
import { addSetting } from './settings.ts';
import { ON_POSTGRES, TestDatabase } from './stores.ts';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(REPOSITORY, 'bin', 'countersign.cjs');

const KILL_AT_COMMIT = fileURLToPath(new URL('kill-at-commit.cjs', import.meta.url));

const EVERY_CHANNEL = ['tty', 'cli', 'web', 'api', 'elicitation'];

/** By path. An object is saved as YAML, or as JSON under such a name; text that starts with `#!` is executable. */
type Files = Record<string, string | Buffer | object>;

/** A scratch project that is driven through the built command line, and removed when the test ends. */
export function project(files: Files = {}) {
  return new TestProject().write(files);
}

/** A project whose one workflow is named `main`. */
export function workflow(definition: string | object, files: Files = {}) {
  return project({ 'workflows/main/workflow.yaml': definition, ...files });
}

export class TestProject {
  /** Holds the project, its user's home, and whatever else the test keeps outside the project. */
  readonly scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'countersign-test-')));
  readonly root = join(this.scratch, 'project');
  /** The whole environment of each command. Nothing of the developer's own is in it. */
  readonly env: Record<string, string> = {
    PATH: TEST_ENVIRONMENT.PATH,
    HOME: join(this.scratch, 'home'),
    LANG: 'C.UTF-8',
  };
  readonly #started = new Set<Started>();
  #now = 0;
  #jumped = 0;
  #admitsPrograms = true;
  /** If set, every command gets a new process, and this gives the words that start it. */
  commandLine: (() => string[]) | undefined;
  database = ON_POSTGRES ? new TestDatabase() : undefined;

  constructor() {
    // The tests' server has no TLS, and trying it first would cost each command one more connection.
    if (this.database) Object.assign(this.env, { DATABASE_URL: this.database.url, PGSSLMODE: 'disable' });
    for (const folder of [this.root, this.env.HOME]) fs.mkdirSync(folder);
    onTestFinished(async () => {
      await Promise.all([...this.#started].map(stopAtOnce));
      this.database?.drop();
      fs.rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  /**
   * Most tests stand in for a person over a pipe or with a token, so a project lists those in `person_channels` unless it
   * sets that key itself. Call this before the first command to get the product's default instead.
   */
  withDefaultChannels() {
    this.#admitsPrograms = false;
    return this;
  }

  /** Adds what the tests need to the settings. Each command does this before it starts. */
  completeSettings() {
    const file = this.path('countersign.yaml');
    this.database?.nameIn(file);
    if (this.#admitsPrograms && (this.exists(file) || this.exists('workflows')))
      addSetting(file, 'person_channels', EVERY_CHANNEL);
  }

  path(...parts: string[]) {
    return resolve(this.root, ...parts);
  }

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      const data = isRaw ? content : name.endsWith('.json') ? JSON.stringify(content) : stringify(content);
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), data, { mode: String(data).startsWith('#!') ? 0o755 : 0o644 });
    }
    return this;
  }

  exists(...parts: string[]) {
    return fs.existsSync(this.path(...parts));
  }

  read(...parts: string[]) {
    return fs.readFileSync(this.path(...parts), 'utf8');
  }

  /** The lines of a file in a workflow's `$STATE_DIR`, where steps leave marks that count their runs. */
  marks(file = 'marks', name = 'main') {
    const path = this.path('.countersign', 'state', name, file);
    return this.exists(path) ? this.read(path).split('\n').filter(Boolean) : [];
  }

  /** Stops the clock at a time, for every command started from now on. Setting it again lets time pass for all. */
  setClock(time: string | number = '2030-01-07T09:00:00Z') {
    const file = this.database?.clockFile ?? join(this.scratch, 'clock');
    this.#now = new Date(time).getTime();
    // The database reads the first 20 characters.
    fs.writeFileSync(`${file}.next`, `${String(this.#now).padEnd(20)}${this.#jumped}`);
    fs.renameSync(`${file}.next`, file);
    Object.assign(this.env, { FAKE_CLOCK_FILE: file, NODE_OPTIONS: WITH_FAKE_CLOCK });
    return this;
  }

  advanceClock(ms: number) {
    return this.setClock(this.#now + ms);
  }

  /** Moves the clock forward or back while no time passes, as `date --set` does. */
  jumpClock(ms: number) {
    this.#jumped += ms;
    return this.advanceClock(ms);
  }

  /** Runs `countersign` to its end, in the test's own process if it can. */
  cli(...args: string[]) {
    return this.startInProcess(...args).done;
  }

  /** Runs `countersign` to its end in a new process, as a test of a race between processes needs. */
  cliProcess(...args: string[]) {
    return this.startNewProcess(...args).done;
  }

  /** Runs `countersign --json` to its end, and gives the value that it printed. */
  async json(...args: string[]) {
    return (await this.cli(...args, '--json')).json;
  }

  /** Runs `countersign` until it dies by SIGKILL at a commit to SQLite, such as `before 3` or `after 2`, or else ends. */
  killedAtCommit(point: string, ...args: string[]) {
    const node = [process.execPath, '--require', KILL_AT_COMMIT];
    return this.spawn('env', [`KILL_AT_COMMIT=${point}`, ...node, CLI, ...args]).done;
  }

  /** Starts `countersign` in the test's own process if it can. It can be stopped, but not killed. */
  startInProcess(...args: string[]): Started {
    if (this.#needsNewProcess || isServingAnotherProject(this.#place)) return this.start(...args);
    this.completeSettings();
    return this.#track(startInProcess(args, this.#place));
  }

  /** Starts `countersign` in another process, which can be suspended or killed. */
  start(...args: string[]) {
    if (this.#needsNewProcess) return this.startNewProcess(...args);
    this.completeSettings();
    return this.#track(startInReusedProcess(args, this.#place));
  }

  /** Starts `countersign` as a user does. This is for a test of how the process itself starts, reads, takes signals or exits. */
  startNewProcess(...args: string[]) {
    const [program, ...words] = this.commandLine?.() ?? [process.execPath, ...QUICK_START, CLI];
    return this.spawn(program, [...words, ...args]);
  }

  spawn(program: string, args: string[]) {
    this.completeSettings();
    return this.#track(startProcess(program, args, this.#place));
  }

  get #place() {
    return { cwd: this.root, env: this.env };
  }

  get #needsNewProcess() {
    return this.commandLine !== undefined || needsNewProcess(this.#place);
  }

  #track<T extends Started>(started: T) {
    const forget = () => this.#started.delete(started);
    this.#started.add(started);
    started.done.then(forget, forget);
    return started;
  }
}

/** A worker lets its runs go on after one SIGTERM, and interrupts them at the next. */
async function stopAtOnce(started: Started) {
  const timer = setInterval(() => started.signal('SIGTERM'), 100);
  await started.stop().finally(() => clearInterval(timer));
}
