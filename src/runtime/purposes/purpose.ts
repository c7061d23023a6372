import type { Event } from '../../core/journal/events.ts';
import type { Visit } from '../../core/next/state.ts';
import type { PurposeName } from '../../core/runs/purpose.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { NetworkSetting } from '../../core/settings/network.ts';
import type { CheckoutStep, ChildStep, TaskStep } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import type { Runtime } from '../runtime.ts';
import type { TurnKind } from '../turns/kind.ts';

/**
 * Where a step works and what it may access, beyond its own output folder and the run's workspace. All paths are
 * absolute.
 */
export interface Placement {
  /**
   * The step's working directory, unless it has a `workdir`. By default a script works in the run's folder, and an
   * agent in its output folder.
   */
  cwd?: string;
  /** These override the step's own variables, and also `WORKFLOW_DIR` and `STATE_DIR`. */
  env?: Record<string, string>;
  writable?: string[];
  /**
   * Paths that an agent may read, and no step may write. In a run's folder, it sees only the workspace and the sealed
   * attempts.
   */
  readOnly?: string[];
  /** If set, the step sees the attempts that its prompt names, from any run of its workflow. */
  readsPastRuns?: boolean;
  hidden?: string[];
  /** Folders that appear empty, except for paths inside them that the step is given, such as its own output folder. */
  emptied?: string[];
  /** Confines a script as an agent is: it sees and writes only what it is given. */
  strict?: boolean;
  /** No network at all, loopback included. An agent could then reach neither its model nor its tools. */
  offline?: boolean;
  /** For a `strict` step: a temporary folder outside which it can write nothing, whatever else grants it a path. */
  onlyWritesIn?: string;
  /** What a script may connect to, unless it has a `network` of its own. */
  network?: NetworkSetting;
}

export interface Repository {
  remote: string;
  /** Empty for the default branch. */
  ref: string;
}

/** What a run is for, which decides where its steps work and what its agents are told and may call. */
export interface Purpose {
  /** A folder to use in place of the workflow's own, such as a staged copy. Paths in the steps are relative to it. */
  folder?(run: ActiveRun): string;
  place(run: ActiveRun, step: TaskStep): Placement;
  /** Called only for an agent step, so that runs without agents do not load the code for turns. */
  turn(run: ActiveRun): TurnKind | Promise<TurnKind>;
  /** May record a step's result in place of starting its process or its child run. Resolves to false if it has not. */
  standIn?(run: ActiveRun, visit: Visit<TaskStep | ChildStep>): Promise<boolean>;
  /** The repository that a `checkout` step fetches in place of the one that it names. */
  repository?(run: ActiveRun, visit: Visit<CheckoutStep>, named: Repository): Promise<Repository>;
  /** Called with each event that the run's owner stages. It may stage a reply, such as the answer to a question. */
  onStaged?(run: ActiveRun, event: Event): void;
}

/** A kind of run that a feature starts about a workflow. */
export interface SideRunKind {
  name: PurposeName;
  /** Called only when a run of this kind is driven. */
  purpose(): Promise<Purpose>;
  /** For runs that are started often. A worker prunes them at this age, whatever `retention` says, and they leave no trace. */
  keptForMs?: number;
  /** For runs that work in a staged copy. A worker calls these once the command that started the run has exited. */
  staged?: {
    /** Resumes a run that was parked, for example at a usage limit, and has been woken. */
    resume(runtime: Runtime, run: RunSummary, signal: AbortSignal): Promise<void>;
    /**
     * Records that a run was interrupted and will not be resumed. The run has ended, and the caller has the staging
     * lock.
     */
    giveUp(runtime: Runtime, run: RunSummary, reason: string): Promise<void>;
  };
}
