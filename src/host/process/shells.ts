import { StepError } from '../../core/errors.ts';
import type { ProcessGroup } from '../../core/journal/run-events.ts';
import { type Confinement, confined } from '../sandbox/bubblewrap.ts';
import { SpareSandbox } from '../sandbox/spare-sandbox.ts';
import { type Child, type Command, type Sinks, spawnChild } from './child.ts';
import { findProgram } from './find-program.ts';
import { type Launched, Launcher } from './launcher.ts';
import { orderFor } from './order.ts';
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
export interface HeldShell extends Pick<Child, 'askToStop' | 'exited'> {
  group: ProcessGroup;
  release(): void;
}

/**
 * Starts the shells of one run, each in the quickest way that gives it exactly what a plain start would: in a
 * sandbox that was set up ahead, through a launcher, or by forking this process.
 */
export class Shells {
  readonly #runDir: string;
  readonly #launchers = new Set<Launcher>();
  #spare: SpareSandbox | undefined;
  #started = 0;
  #canLaunch = true;

  constructor(runDir: string) {
    this.#runDir = runDir;
  }

  async start(launch: Launch): Promise<HeldShell> {
    const { script, args = [], cwd, env, stdin, sandbox } = launch;
    const bash = findProgram('bash');
    if (!bash) throw new StepError('bash is not on the PATH. Install it: every step runs under it.');
    const argv = [bash, '--norc', '-eo', 'pipefail', '-c', WAIT_FOR_RELEASE + script, 'bash', ...args];
    const shell: Command = { argv, cwd, env, stdin };
    const whole = sandbox ? { ...shell, argv: confined(sandbox, cwd, argv) } : shell;

    const isQuick = ++this.#started > PLAIN_STARTS && !launch.onTrace;
    const quick = isQuick
      ? ((sandbox && (await this.#inSpare(bash, sandbox, shell, launch))) ?? (await this.#launch(bash, whole, launch)))
      : undefined;
    const { pid, send, askToStop, exited } = quick ?? (await spawnChild(whole, launch));
    return { group: { pid, startedAt: startTimeOf(pid) }, release: () => send('\n'), askToStop, exited };
  }

  /** Ends what was got ready and not used. No shell may be running. */
  async close(): Promise<void> {
    const launchers = [...this.#launchers];
    for (const launcher of launchers) launcher.retire();
    await Promise.all([this.#spare?.discard(), ...launchers.map(({ gone }) => gone)]);
    this.#spare = undefined;
  }

  /** Uses the spare sandbox if it is the one wanted, and has another like it set up while this shell runs. */
  async #inSpare(bash: string, wanted: Confinement, shell: Command, sinks: Sinks): Promise<Child | undefined> {
    if (!SpareSandbox.canStandFor(wanted) || !this.#canLaunch) return undefined;
    const spare = this.#spare;
    this.#spare = new SpareSandbox(bash, wanted, this.#runDir, (command, to) => this.#launch(bash, command, to));
    return spare?.use(wanted, shell, sinks);
  }

  async #launch(bash: string, command: Command, sinks: Sinks): Promise<Launched | undefined> {
    const order = this.#canLaunch ? orderFor(command) : undefined;
    if (!order) return undefined;
    // Two take turns, so that one has forked its next child by the time that the other's ends.
    if (this.#launchers.size === 1) this.#addLauncher(bash);
    const all = [...this.#launchers];
    const launcher = all.find(({ isReady }) => isReady) ?? all.find(({ isIdle }) => isIdle) ?? this.#addLauncher(bash);
    const child = await launcher?.start(order, sinks);
    this.#canLaunch &&= child !== undefined;
    return child;
  }

  #addLauncher(bash: string): Launcher | undefined {
    const launcher = Launcher.open(bash);
    if (!launcher) return undefined;
    this.#launchers.add(launcher);
    launcher.gone.then(() => this.#launchers.delete(launcher));
    return launcher;
  }
}
