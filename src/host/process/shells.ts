import { basename } from 'node:path';
import { CountersignError } from '../../core/errors.ts';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import type { Project } from '../project/project.ts';
import type { Confinement } from '../sandbox/confinement.ts';
import type { ProjectGuard } from '../sandbox/guard/project-guard.ts';
import { type Child, type Command, type Sinks, spawnChild } from './child.ts';
import { findBash } from './find-program.ts';
import type { Lease } from './lease/lease.ts';
import { startTimeOf } from './process-table.ts';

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
  readonly #project: Project;
  readonly #runDir: string;
  readonly #isShared: boolean;
  #guard: ProjectGuard | undefined;
  #lease: Lease | undefined;

  /** `isShared` says that a process on another machine may take the run over. */
  constructor(project: Project, runDir: string, isShared: boolean) {
    this.#project = project;
    this.#runDir = runDir;
    this.#isShared = isShared;
  }

  async start(launch: Launch): Promise<WaitingShell> {
    const { sandbox } = launch;
    const lease = this.#isShared ? await this.#takeLease() : undefined;
    const isBubblewrap = sandbox && process.platform === 'linux';
    // Only bubblewrap needs the guard. Seatbelt's rules go by path, so they also cover a missing or replaced file.
    const { pid, ...child } = await (isBubblewrap
      ? (await this.#loadGuard()).around(sandbox, launch, (guarded) => spawnShell({ ...launch, sandbox: guarded }))
      : spawnShell(launch));
    const group = { pid, startedAt: startTimeOf(pid) };
    lease?.cover(group);
    if (lease) void child.exited.then(() => lease.forgetEnded());
    return { ...child, group };
  }

  /** Lets the processes go on, because the store has confirmed that this process owned the run at `askedAt`. */
  renewLease(askedAt: number): void {
    this.#lease?.renew(askedAt);
    this.requireLease();
  }

  /** Throws if the watchdog may have killed some of the run's processes, whose exit codes then mean nothing. */
  requireLease(): void {
    if (!this.#lease?.hasCutOffSteps) return;
    const message = 'The runner was suspended or out of touch with the store for too long, so its steps were ended.';
    throw new CountersignError('host', message, {
      code: 'lease_expired',
      hint: `A worker continues the run, and so does "countersign resume ${basename(this.#runDir)}".`,
    });
  }

  /** Makes the changes that a sandbox needs in the project's files now, so that they are not taken for the step's. */
  async prepare(sandbox: Confinement, place: Pick<Command, 'cwd' | 'env'>): Promise<void> {
    if (process.platform === 'linux') await (await this.#loadGuard()).prepare(sandbox, place);
  }

  /** Removes what the run's sandboxes left on the disk. No shell may be running. */
  async close(): Promise<void> {
    // The watchdog removes an expired lease's file itself, when it has killed what the lease covered.
    if (!this.#lease?.hasExpired) this.#lease?.close();
    this.#lease = undefined;
    this.#guard?.close();
  }

  async #loadGuard(): Promise<ProjectGuard> {
    const { ProjectGuard } = await import('../sandbox/guard/project-guard.ts');
    this.#guard ??= new ProjectGuard(this.#project, basename(this.#runDir));
    return this.#guard;
  }

  async #takeLease(): Promise<Lease> {
    const { Lease } = await import('./lease/lease.ts');
    this.requireLease();
    if (!this.#lease || this.#lease.hasExpired) this.#lease = new Lease(this.#project, this.#runDir);
    return this.#lease;
  }
}

async function spawnShell(launch: Launch): Promise<Child> {
  const { script, args = [], cwd, env, stdin, sandbox } = launch;
  const bash = (source: string): string[] => [findBash(), '--norc', '-eo', 'pipefail', '-c', source, 'bash', ...args];
  // In a sandbox, it is the sandbox's first process that waits to be released.
  const argv = sandbox
    ? (await import('../sandbox/back-end.ts')).confined(sandbox, cwd, bash(script))
    : bash(WAIT_FOR_RELEASE + script);
  return spawnChild({ argv, cwd, env, stdin }, launch);
}
