import type { Actor } from '../../core/access/actor.ts';
import type { AnswerTerms } from '../../core/decisions/answer-terms.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import type { Recorded } from '../../core/journal/events.ts';
import type { IdKind } from '../../core/journal/id-kinds.ts';
import type { JsonObject } from '../../core/json/json.ts';
import type { Settings } from '../../core/settings/settings.ts';
import type { Compiled } from '../../core/workflow/compile/compile.ts';
import type { ProjectExtension } from '../../host/project/extension.ts';
import type { SavedDefinition } from '../../host/project/workflows/snapshot.ts';
import type { Owners } from '../../host/store/backend.ts';
import type { IdTable } from '../../host/store/lists/prefix.ts';
import type { Projection } from '../../host/store/projection.ts';
import type { StoreReader } from '../../host/store/store.ts';
import type { Inspect } from '../attempt/inspection.ts';
import type { SideRunKind } from '../purposes/purpose.ts';
import type { RequestKind } from '../requests/accept.ts';
import type { Runtime } from '../runtime.ts';
import type { Preflight } from './preflight.ts';
import type { Alert, FaultTracker } from './reports.ts';
import type { Upkeep } from './upkeep.ts';
import type { Views } from './views.ts';
import type { FeatureWork, FeatureWorker } from './worker.ts';
import type { EventTrial, WorkflowTests } from './workflow-tests.ts';

/**
 * All that a feature hands in. The layers below `features/` know features only through this, and `app/features.ts`
 * lists them. Every command loads each feature's value, so load anything heavy in it with `await import()`.
 */
export interface Feature extends ProjectExtension {
  /** Keep its tables in step with the journal. */
  projections?(features: readonly Feature[]): Projection[];
  upkeep?: Upkeep;
  ids?: Partial<Record<IdKind, FeatureIds>>;
  views?: Views;

  sideRuns?: SideRunKind[];
  /** The work that a caller can ask of it and need not wait for, by the `kind` of its tasks. */
  requests?: Record<string, RequestKind>;

  /** Reads what keeps runs from being taken up now: those of one workflow, or of all. Undefined if nothing does. */
  queue?(reader: StoreReader, owners: Owners, workflow?: string): Promise<RunQueue | undefined>;
  /** Stops starting a workflow's runs by itself, until a person says otherwise. */
  pause?(runtime: Runtime, workflow: string, by: Actor): Promise<unknown>;
  preflight?: Preflight;
  /** Throws if a run that has taken steps may not be retried with the definitions that it has. */
  checkRetry?(runtime: Runtime, run: string, definitions: SavedDefinition[]): Promise<void>;
  /** The files and folders of the commands that it runs, which no step may change. */
  guardedFiles?(runtime: Runtime): string[];
  inspect?: Inspect;
  /** Does what has fallen due and starts no step. It is called when a project is opened, and when a run ends or parks. */
  doDueWork?(runtime: Runtime): Promise<void>;
  /** Called once a top run has ended or parked and has been let go, so it may take its time. It never rejects. */
  afterRun?(runtime: Runtime, root: string, signal: AbortSignal | undefined): Promise<void>;
  /** Starts work that goes on beside a command's own. The function that it gives ends that work, and never rejects. */
  besideCommand?(runtime: Runtime, signal: AbortSignal | undefined): () => Promise<void>;

  /** Whether it tells people of new decisions. A soft gate's timer then waits for its `decision.announced`. */
  announcesDecisions?(settings: Settings): boolean;
  /** Without this, a gate with `signed` takes no answer. */
  signatures?: Signatures;
  afterAnswer?(runtime: Runtime, decision: Decision): Promise<void>;

  work?(runtime: Runtime, worker: FeatureWorker): Promise<FeatureWork>;

  /** What a person should hear of in one of its own events. Another feature may pass that on. */
  alertFor?(event: Recorded): Alert | undefined;
  /** Keeps track of the faults that other features find. */
  faults?: FaultTracker;
  /** Runs a workflow's own tests, for a feature that is about to change the workflow. */
  tests?(): Promise<WorkflowTests>;
  /** Offers a made-up event to a workflow's triggers, and records nothing. `kind` picks among several triggers. */
  tryEvent?(compiled: Compiled, event: JsonObject, kind: string | undefined): Promise<EventTrial>;
}

/** Ids of a feature's own, which commands take by any unique prefix. */
export interface FeatureIds extends IdTable {
  /** Given if such a record can reach a prompt, so that a person can retract it. */
  workflowOf?(reader: StoreReader, id: string): Promise<string>;
}

interface Signatures {
  /** Throws a refusal unless the person whom the terms name has signed them. Returns the proof to record. */
  check(runtime: Runtime, terms: AnswerTerms, signature: JsonObject): Promise<JsonObject>;
  /** The origin of the console at which people can sign. */
  site(runtime: Runtime): Promise<string>;
}

/** The order that a feature imposes on active runs. */
export interface RunQueue {
  /** What a run must wait for, in words, if it must. */
  whyWaiting(run: string): Promise<string | undefined>;
  /** The run at its front, if that one has not been taken up. */
  first: string | undefined;
}

/** Does a command's work, with whatever features do beside it. Their trouble is never the work's. */
export async function withFeatures<T>(
  runtime: Runtime,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const finishers = runtime.features.flatMap((feature) => feature.besideCommand?.(runtime, signal) ?? []);
  try {
    return await work();
  } finally {
    for (const finish of finishers) await finish();
  }
}
