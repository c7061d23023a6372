import { basename } from 'node:path';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import type { Project } from '../project/project.ts';
import { BACK_END, confined } from '../sandbox/back-end.ts';
import type { Confinement } from '../sandbox/bubblewrap.ts';
import { ProjectGuard } from '../sandbox/project-guard.ts';
import { SpareSandboxes } from '../sandbox/spare-sandboxes.ts';
import { type Child, type Command, type Sinks, spawnChild } from './child.ts';
import { EarlyShell } from './early-shell.ts';
import { findBash } from './find-program.ts';
import { Launchers } from './launchers.ts';
import { startTimeOf } from './process-table.ts';

/** On the command's first line, so that bash's line numbers are the author's. */
const WAIT_FOR_RELEASE = 'read -u3 _ || exit; exec 3<&-; ';
/** Getting ready ahead costs about what it saves on this many shells, so a shorter run never does it. */
const PLAIN_STARTS = 5;

export interface Launch extends Omit<Command, 'argv'>, Sinks {
  /** Bash source. It comes from a definition or from us, and never holds a value: those go in `args` or `env`. */
  script: string;
  args?: string[];
  sandbox?: Confinement | undefined;
}

/**
 * A shell in its own process group that runs nothing until it is released. That lets the engine record the group
 * first: if the engine dies in between, the shell exits, and no process is left that the journal does not know.
 */
export interface HeldShell extends Omit<Child, 'pid'> {
  group: ProcessGroup;
}

/**
 * Starts the shells of one run. Past the first few it gets ready ahead, in three ways, each of which gives way to a
 * plain start wherever the shell would not be exactly the same:
 *
 * - a launcher, which is quicker to fork, is running already;
 * - a shell with no sandbox has started up already, if the engine guessed it;
 * - a script's sandbox is set up already.
 */
export class Shells {
  readonly #launchers = new Launchers();
  readonly #spares: SpareSandboxes;
  readonly #guard: ProjectGuard;
  #early: EarlyShell | undefined;
  #started = 0;

  constructor(project: Project, runDir: string) {
    this.#guard = new ProjectGuard(project, basename(runDir));
    this.#spares = new SpareSandboxes(runDir, this.#launchers);
  }

  get isGettingReady(): boolean {
    return this.#started >= PLAIN_STARTS && this.#launchers.isWorking;
  }

  async start(launch: Launch): Promise<HeldShell> {
    const { sandbox } = launch;
    // Seatbelt's rules go by path, and so guard what is missing or replaced by themselves.
    const { pid, release, askToStop, exited } = await (sandbox && process.platform === 'linux'
      ? this.#guard.around(sandbox, launch, (guarded) => this.#startChild({ ...launch, sandbox: guarded }))
      : this.#startChild(launch));
    return { group: { pid, startedAt: startTimeOf(pid) }, release, askToStop, exited };
  }

  /** Does ahead what a sandbox needs done to the project's files, so that it is not taken for the step's work. */
  async prepare(sandbox: Confinement, place: Pick<Command, 'cwd' | 'env'>): Promise<void> {
    if (process.platform === 'linux') await this.#guard.prepare(sandbox, place);
  }

  /** Starts a shell, held, that `start` will probably be asked for next. */
  expect(launch: Omit<Launch, 'sandbox' | keyof Sinks>): void {
    this.#early?.discard();
    this.#early = new EarlyShell(shellFor(launch), this.#launchers);
  }

  /** Ends what was got ready and not used. No shell may be running. */
  async close(): Promise<void> {
    this.#early = undefined;
    await Promise.all([this.#launchers.close(), this.#spares.close()]);
    this.#guard.close();
  }

  async #startChild(launch: Launch): Promise<Child> {
    const { sandbox } = launch;
    const shell = shellFor(launch);
    const isQuick =
      this.isGettingReady && (!sandbox || BACK_END === 'bubblewrap') && !launch.onTrace && !launch.listeners;
    this.#started++;
    const ready = isQuick
      ? await (sandbox ? this.#spares.use(sandbox, shell, launch) : this.#asEarly(shell, launch))
      : undefined;
    return ready ?? this.#startNow(shell, launch, isQuick);
  }

  async #startNow(shell: Command, launch: Launch, isQuick: boolean): Promise<Child> {
    const { sandbox, cwd } = launch;
    const whole = sandbox ? { ...shell, argv: confined(sandbox, cwd, shell.argv) } : shell;
    return (isQuick && (await this.#launchers.start(whole, launch))) || spawnChild(whole, launch);
  }

  async #asEarly(shell: Command, sinks: Sinks): Promise<Child | undefined> {
    const early = this.#early;
    this.#early = undefined;
    return early?.use(shell, sinks);
  }
}

function shellFor({ script, args = [], cwd, env, stdin, sandbox }: Omit<Launch, keyof Sinks>): Command {
  // A sandbox's first process does the waiting there.
  const source = sandbox ? script : WAIT_FOR_RELEASE + script;
  const argv = [findBash(), '--norc', '-eo', 'pipefail', '-c', source, 'bash', ...args];
  return { argv, cwd, env, stdin };
}
