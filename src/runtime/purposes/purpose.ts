import type { PurposeName } from '../../core/runs/purpose.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { NetworkSetting } from '../../core/settings/network.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import type { Runtime } from '../runtime.ts';
import type { TurnKind } from '../turns/kind.ts';

/** What a purpose gives one step, beyond its own output folder and the run's workspace. All paths are absolute. */
export interface Placement {
  /** Where it works, unless it has a `workdir`. Otherwise a script works in the run's folder, and an agent in its output folder. */
  cwd?: string;
  /** These win over the step's own variables, and over `WORKFLOW_DIR` and `STATE_DIR`. */
  env?: Record<string, string>;
  writable?: string[];
  /** An agent sees these, and no step writes them. Of a run's folder it sees the workspace and the sealed attempts. */
  readOnly?: string[];
  /** It sees the attempts that its prompt names, in any run of its workflow. */
  readsPastRuns?: boolean;
  hidden?: string[];
  /** Folders that look empty, but for what the step is given inside them, such as its own output folder. */
  emptied?: string[];
  /** Confines a script as an agent is: it sees and writes only what it is given. */
  strict?: boolean;
  /** No network at all, loopback included. An agent could then reach neither its model nor its tools. */
  offline?: boolean;
  /** What a script may connect to, unless it has a `network` of its own. */
  network?: NetworkSetting;
}

/** What a run is for, which decides where its steps work and what its agents are told and may call. */
export interface Purpose {
  /** The folder that stands for the workflow's own, such as a staged copy. Paths in its steps are from there. */
  folder?(run: ActiveRun): string;
  place(run: ActiveRun, step: TaskStep): Placement;
  /** Asked for only when a step is an agent's, so that other runs load none of its code. */
  turn(run: ActiveRun): TurnKind | Promise<TurnKind>;
}

/** A kind of run that a feature starts about a workflow. */
export interface SideRunKind {
  name: PurposeName;
  /** Asked for only when such a run is driven. */
  purpose(): Promise<Purpose>;
  /** For runs that work in a staged copy, which a worker sees to once their command has gone. */
  staged?: {
    /** Goes on with a run that was parked, as at a usage limit, and has been woken. */
    resume(runtime: Runtime, run: RunSummary, signal: AbortSignal): Promise<void>;
    /** Records that a run was cut off. The run has ended, and the caller has the staging lock. */
    giveUp(runtime: Runtime, run: RunSummary, reason: string): Promise<void>;
  };
}
