import { basename } from 'node:path';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import type { Project } from '../project/project.ts';
import { confined } from '../sandbox/back-end.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import { ProjectGuard } from '../sandbox/guard/project-guard.ts';
import { type Child, type Command, type Sinks, spawnChild } from './child.ts';
import { findBash } from './find-program.ts';
import { startTimeOf } from './process-table.ts';
import { Watchdog } from './watchdog.ts';

/** This goes on the script's first line, so that bash's line numbers match the author's. */
const WAIT_FOR_RELEASE = 'read -u3 _ || exit; exec 3<&-; ';

export interface Launch extends Omit<Command, 'argv'>, Sinks {
  /** Bash source, from a workflow or from us. Values never go in here: they go in `args` or `env`. */
  script: string;
  args?: string[];
  sandbox?: Confinement | undefined;
}

/**
 * A shell in its own process group that runs nothing until it is released. That lets the engine record the group
 * first: if the engine dies in between, the shell exits, and no process is left that the journal does not know.
 */
export interface WaitingShell extends Omit<Child, 'pid'> {
  group: ProcessGroup;
}

/** Starts the shells of one run's steps. */
export class Shells {
  readonly #guard: ProjectGuard;
  readonly #watchdog: Watchdog | undefined;

  /** `isShared` says that a process on another machine may take the run over. */
  constructor(project: Project, runDir: string, isShared: boolean) {
    this.#watchdog = isShared ? new Watchdog() : undefined;
    this.#guard = new ProjectGuard(project, basename(runDir));
  }

  async start(launch: Launch): Promise<WaitingShell> {
    const { sandbox } = launch;
    const isBubblewrap = sandbox && process.platform === 'linux';
    // Only bubblewrap needs the guard. Seatbelt's rules go by path, so they also cover a missing or replaced file.
    const { pid, ...child } = await (isBubblewrap
      ? this.#guard.around(sandbox, launch, (guarded) => spawnShell({ ...launch, sandbox: guarded }))
      : spawnShell(launch));
    const group = { pid, startedAt: startTimeOf(pid) };
    // Bubblewrap itself ends a sandbox when this process dies.
    if (this.#watchdog && !isBubblewrap) {
      this.#watchdog.watch(group);
      void child.exited.then(() => this.#watchdog?.forgetEnded());
    }
    return { ...child, group };
  }

  /** Makes the changes that a sandbox needs in the project's files now, so that they are not taken for the step's. */
  async prepare(sandbox: Confinement, place: Pick<Command, 'cwd' | 'env'>): Promise<void> {
    if (process.platform === 'linux') await this.#guard.prepare(sandbox, place);
  }

  /** Removes what the run's sandboxes left on the disk. No shell may be running. */
  async close(): Promise<void> {
    this.#watchdog?.close();
    this.#guard.close();
  }
}

function spawnShell(launch: Launch): Promise<Child> {
  const { script, args = [], cwd, env, stdin, sandbox } = launch;
  const bash = (source: string): string[] => [findBash(), '--norc', '-eo', 'pipefail', '-c', source, 'bash', ...args];
  // In a sandbox, it is the sandbox's first process that waits to be released.
  const argv = sandbox ? confined(sandbox, cwd, bash(script)) : bash(WAIT_FOR_RELEASE + script);
  return spawnChild({ argv, cwd, env, stdin }, launch);
}
