import type { Groups } from '../access/people.ts';
import type { Question } from '../decisions/decision.ts';
import type { Event, Recorded } from '../journal/events.ts';
import type { Rename } from '../journal/rename.ts';
import type { Json, JsonObject } from '../json/json.ts';
import type { NetworkUse } from '../network/allow-list.ts';
import type { Briefing } from '../turns/attached-turn.ts';
import type { TurnFailure, Usage } from '../turns/trace.ts';
import type { LockEvent, WaitEvent } from '../waiting/events.ts';
import type { Step } from '../workflow/workflow.ts';
import type { Authorship } from './agent-write.ts';
import type { ContentEvent } from './content-events.ts';
import type { CheckResult, InputFingerprint, Original, Sealed } from './evidence.ts';
import type { CheckedOut } from './git-events.ts';
import type { ItemResult } from './items.ts';
import type { PurposeName } from './purpose.ts';

export type EndStatus = 'succeeded' | 'failed' | 'stopped' | 'cancelled';
/** `blocked` is the status of a run that its preflight did not allow to begin. */
export type RunEnd = EndStatus | 'blocked';
export type RunStatus = 'queued' | 'running' | 'waiting' | RunEnd;
export type StepStatus = 'running' | 'skipped' | EndStatus;

export const RUN_STATUSES = [
  'queued',
  'running',
  'waiting',
  'succeeded',
  'failed',
  'stopped',
  'cancelled',
  'blocked',
] as const satisfies RunStatus[];

export const UNENDED: RunStatus[] = ['queued', 'running', 'waiting'];

/** How a step leaves its list other than by going on to the next one. */
export type Exit =
  | { type: 'goto'; address: string }
  /** `rejected` is set if the cause was the answer to a gate. */
  | { type: 'end'; status: EndStatus; reason: string | null; rejected?: true | undefined };

/** A file of evidence, by its path under `.countersign/runs/`. */
export interface EvidenceRef {
  path: string;
  hash: string;
  /** For a run's definitions: the workflows that have been renamed since they were saved. */
  renames?: Rename[] | undefined;
  /** For a run's definitions that have a password in them: the file with their real text. */
  unmasked?: Original | undefined;
}

export interface RunCreated {
  type: 'run.created';
  run: string;
  workflow: string;
  /** The run's place among its workflow's events, which orders runs that began in the same millisecond. */
  position: number;
  purpose: PurposeName;
  /** What a side run is about. Only the feature that started it reads this. */
  subject?: JsonObject;
  /**
   * The names of secrets to mask beyond those of its own steps, because its inputs or the files that it reads may
   * contain them.
   */
  masks?: string[] | undefined;
  /** For a side run: the passwords in its workflow's URLs, which its prompts and diffs must mask. */
  passwords?: string[] | undefined;
  /** Set for a side run whose steps the workflow's author wrote. They are inspected and confined as an ordinary run's. */
  ownSteps?: true | undefined;
  trigger: string;
  /** The time that a scheduled run, or its top-level run, stands for. */
  slot?: number | undefined;
  /** The names of the inputs whose text came from outside the project. */
  untrusted?: string[] | undefined;
  /**
   * Distinguishes triggers that make one workflow do different work, so that a success of one does not hide a failure
   * of another.
   */
  variant?: string | undefined;
  /** The name of the token that started it over HTTP. The actor does not say this when a step used the token. */
  token?: string | undefined;
  inputs: JsonObject;
  /** The inputs that were given rather than defaulted, if its preflight could change the defaults. */
  given?: string[] | undefined;
  contract: string | null;
  /** The project's root at the time. If the project moves, this is used to update the paths in the run's values. */
  root?: string;
  /** Set by `--hold`: the timers of gates are disabled, so every gate waits for an answer. */
  hold: boolean;
  definition: EvidenceRef;
  outcomes: string[];
  /** A child run's ancestors, from the top-level run down, each with the path of the visit that waits for its child. */
  ancestors: { run: string; path: string }[];
  /** The agents that had taken turns in those runs. */
  agents: string[];
  /** Set if the user's own agent started the top-level run. */
  underAgent?: true | undefined;
  /** For a child run, the name of whoever started the top-level run. */
  startedBy?: string | undefined;
  /** The project's groups when the top-level run started, if it had any. */
  groups?: Groups | undefined;
  /** Set if an ancestor waits for this run in an item of an independent loop. */
  inItem?: true | undefined;
}

export interface OutcomeResult {
  text: string;
  /** Null if it does not apply, or has nothing to check. */
  met: boolean | null;
  reason?: string;
}

export interface Conclusion {
  status: EndStatus;
  error: string | null;
  outcomes: OutcomeResult[];
  outputs: JsonObject;
  /** Set if the answer to a gate stopped the run. */
  rejected?: true | undefined;
}

/**
 * Identifies an attempt's process group. The start time distinguishes it from an unrelated process that reuses the id.
 */
export interface ProcessGroup {
  pid: number;
  startedAt: string;
}

export interface AttemptStarted {
  type: 'attempt.started';
  path: string;
  attempt: number;
  /** The attempt's folder, under `.countersign/runs/`. */
  dir: string;
  process: ProcessGroup | null;
  codeHash: string;
  inputs: InputFingerprint[];
  sandbox: 'none' | 'bubblewrap' | 'seatbelt';
  agent?: string;
  /** Set for a script that runs what an agent wrote, and is therefore given no more access than that agent. */
  confinedLike?: Authorship | undefined;
  /**
   * The key that encrypts the text masked in stdout. It is recorded at the start, so that another process can read that
   * text after a crash.
   */
  cutsKey?: string | undefined;
  /** Set if an MCP caller takes the turn. The attempt then has no process, and stays open while the run parks. */
  attached?: Briefing;
}

export interface AttemptResult extends Sealed {
  /**
   * Only `failed` uses up one of the step's retries. `yielded` means that an agent stopped to ask a question, and
   * `limited` that it hit a usage limit, or that another agent renewed its login first.
   */
  status: 'succeeded' | 'failed' | 'interrupted' | 'cancelled' | 'yielded' | 'limited';
  exitCode: number | null;
  error: string | null;
  checks: CheckResult[];
  metrics: Record<string, number>;
  concerns: string[];
  /** The hosts that it reached or was refused. Set only if the attempt had a network allow-list. */
  network?: NetworkUse;
  /** For a checkout that succeeded: what was checked out, and where. */
  checkout?: CheckedOut;
  /** For a turn: what it used, and why its agent failed. */
  usage?: Usage | undefined;
  failure?: TurnFailure;
  /** The question of a turn that has the status `yielded`. */
  question?: Pick<Question<'yield'>, 'id' | 'message' | 'options' | 'content'>;
  /** Set if the attempt failed in a way that a retry would not fix. */
  final?: true;
  /** The key of the series of earlier attempts that an inspection compares this one with. */
  series?: string;
  /** What a person must be asked before its output is used, under `on_drift: ask`. */
  drift?: { id: string; message: string };
}

export interface ChildResult extends Omit<Conclusion, 'outcomes'> {
  /** The child run's epoch when it ended. It distinguishes this result from one that follows a retry. */
  epoch: number;
  agents: string[];
  /** What the child run's agents used since it was last retried. */
  usage?: Usage | undefined;
}

export interface ChildParked {
  /** The number of `child.moved` events that had been seen when the child run was driven. */
  moves: number;
  cancelled: boolean;
  /** Set if the child run has a step to start, and is waiting for an ancestor's gate to be answered again. */
  held?: boolean;
  /** What the child and its own children had used by then. */
  usage?: Usage | undefined;
}

interface VisitBegun {
  /** The key of the scope that the visit is in. */
  scope: string;
  path: string;
  id: string;
  kind: Step['kind'];
}

/** Events that only the process which owns the run may write. */
export type ExecutionEvent =
  | { type: 'run.claimed'; owner: string; epoch: number; root?: string }
  | { type: 'run.began'; vars: JsonObject }
  | { type: 'run.waiting'; until: number | null }
  | { type: 'run.released' }
  | { type: 'run.interrupted'; reason: string }
  | ({ type: 'run.concluded' } & Conclusion)
  | { type: 'run.finished'; status: RunEnd; error: string | null }
  | ({ type: 'step.started' } & VisitBegun)
  | ({ type: 'step.skipped' } & VisitBegun)
  | ({ type: 'step.unreadable'; error: string; exit?: Exit } & VisitBegun)
  | { type: 'step.reopened'; path: string }
  /** A group or a child run has failed with `error`, and its `retry` allows another attempt. */
  | { type: 'step.retried'; path: string; error: string }
  | { type: 'step.refused'; path: string; error: string; cause?: 'no_sandbox' | undefined }
  | {
      type: 'step.finished';
      path: string;
      status: Exclude<StepStatus, 'running'>;
      error?: string;
      exit?: Exit;
      set?: JsonObject;
    }
  | { type: 'loop.listed'; path: string; items: Json[]; independent?: true }
  | ({ type: 'item.finished'; path: string; index: number } & ItemResult)
  | { type: 'scope.opened'; path: string; index: number }
  | { type: 'gate.renewed'; path: string; set: JsonObject }
  | ContentEvent
  | LockEvent
  | WaitEvent
  | AttemptStarted
  | ({ type: 'attempt.finished'; path: string; attempt: number } & AttemptResult)
  | { type: 'child.started'; path: string; run: string; inputs: JsonObject }
  | ({ type: 'child.parked'; path: string } & ChildParked)
  | ({ type: 'child.finished'; path: string } & ChildResult);

export interface CancelRequested {
  type: 'run.cancel_requested';
  status: 'cancelled' | 'stopped';
  reason: string;
  /** Whether the `finally` steps are cancelled too. If this is absent, `endsCleanup` decides by who asked. */
  force?: boolean;
}

/** Events that any process may write, once it has locked the run's stream. */
export type RequestEvent =
  | CancelRequested
  | { type: 'run.retried'; definition: EvidenceRef }
  | { type: 'run.woken' }
  | { type: 'child.moved'; path: string };

export type RunEvent = RunCreated | ExecutionEvent | RequestEvent;

const RUN_ENDS = new Set<string>(['succeeded', 'failed', 'stopped', 'cancelled', 'blocked'] satisfies RunEnd[]);

export function isEnded(status: string): boolean {
  return RUN_ENDS.has(status);
}

/**
 * Whether a request to cancel also ends a run's `finally` steps. A request from a parent run or a timer lets them
 * finish. A request that supersedes the run does not, because the run is then waiting at a gate inside them.
 */
export function endsCleanup({ force, actor, status }: Recorded<CancelRequested>, isInCleanup: boolean): boolean {
  return force ?? (isInCleanup && (status === 'stopped' || (actor.kind !== 'engine' && actor.kind !== 'timer')));
}

/** The name of whoever started a run, or the top-level run that it is a part of. */
export function starterOf({ startedBy, actor }: Recorded<RunCreated>): string {
  return startedBy ?? actor.name;
}

/** The id of the top-level run that a run belongs to. That is its own, unless it is a child. */
export function topRunOf({ run, ancestors }: Pick<RunCreated, 'run' | 'ancestors'>): string {
  return ancestors[0]?.run ?? run;
}

/** Whether a run has got as far as its `finally` steps. */
export function hasReachedCleanup(events: Event[]): boolean {
  return events.findLast(({ type }) => type === 'run.concluded' || type === 'run.retried')?.type === 'run.concluded';
}

/** The request to cancel a run that is still in effect, if there is one. A retry clears earlier requests. */
export function cancellationIn(events: Event[]): CancelRequested | undefined {
  const last = events.findLast(({ type }) => type === 'run.cancel_requested' || type === 'run.retried');
  return last?.type === 'run.cancel_requested' ? last : undefined;
}
