import type { Question } from '../decisions/decision.ts';
import type { Event, Recorded } from '../journal/events.ts';
import type { Rename } from '../journal/rename.ts';
import type { Json, JsonObject } from '../json/json.ts';
import type { NetworkUse } from '../network/allow-list.ts';
import type { Briefing } from '../turns/attached-turn.ts';
import type { Allowance, TurnFailure, Usage } from '../turns/trace.ts';
import type { Step } from '../workflow/workflow.ts';
import type { Authorship } from './agent-write.ts';
import type { ContentEvent } from './content-events.ts';
import type { CheckResult, InputFingerprint, Sealed } from './evidence.ts';
import type { PurposeName } from './purpose.ts';

export type EndStatus = 'succeeded' | 'failed' | 'stopped' | 'cancelled';
/** A run that its preflight blocks ends before it begins. */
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
export type Exit = { type: 'goto'; address: string } | { type: 'end'; status: EndStatus; reason: string | null };

/** A file of evidence, by its path under `.countersign/runs/`. */
export interface EvidenceRef {
  path: string;
  hash: string;
  /** For a run's definitions: the workflows that have been renamed since they were saved. */
  renames?: Rename[] | undefined;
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
  /** For such a run, the names of its own secrets and its workflow's. The files that it reads may spell one out. */
  masks?: string[];
  trigger: string;
  /** Tells apart triggers that have one workflow do different work, so that one's success does not hide another's failure. */
  variant?: string | undefined;
  /** The name of the token that started it over HTTP. The actor does not say this when a step used the token. */
  token?: string | undefined;
  inputs: JsonObject;
  /** The inputs that were given rather than defaulted, if its preflight could change the defaults. */
  given?: string[] | undefined;
  contract: string | null;
  /** Where the project was. Paths in the run's values are brought up to date by it. */
  root?: string;
  /** Soft gates are asked as hard ones. */
  hold: boolean;
  definition: EvidenceRef;
  outcomes: string[];
  /** The runs above a child, from the top one down, each with the visit that waits for the next. */
  ancestors: { run: string; path: string }[];
  /** The agents that had taken turns in those runs. */
  agents: string[];
  /** Set if the user's own agent started the top one. */
  underAgent?: true | undefined;
  /** What their budgets had left. */
  allowance?: Allowance;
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
}

/** Enough to find an attempt's processes again, and to tell them from strangers that reuse the id. */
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
  /** For a script that runs what an agent wrote, and so has no more reach than that agent. */
  confinedLike?: Authorship | undefined;
  /** The key to what is masked in its stdout. It is recorded now, so that a new owner can read what a dead one left. */
  cutsKey?: string | undefined;
  /** Set if an MCP caller takes the turn. The attempt then has no process, and stays open while the run parks. */
  attached?: Briefing;
}

export interface AttemptResult extends Sealed {
  /** Only a failed attempt spends one of the step's retries. A turn may also stop to ask, or meet a usage limit. */
  status: 'succeeded' | 'failed' | 'interrupted' | 'cancelled' | 'yielded' | 'limited';
  exitCode: number | null;
  error: string | null;
  checks: CheckResult[];
  metrics: Record<string, number>;
  concerns: string[];
  /** Only if it ran behind a list. */
  network?: NetworkUse;
  /** For a turn: what it used, and why its agent failed. */
  usage?: Usage | undefined;
  failure?: TurnFailure;
  /** What a turn that yielded asks. */
  question?: Pick<Question<'yield'>, 'id' | 'message' | 'options' | 'content'>;
  /** It failed in a way that another attempt would not mend. */
  final?: true;
  /** The history that Pulse compares it with. */
  series?: string;
  /** What a person must be asked before its output is used, under `on_drift: ask`. */
  drift?: { id: string; message: string };
}

export interface ChildResult extends Omit<Conclusion, 'outcomes'> {
  /** The child's epoch when it ended, which tells this ending from one after a retry. */
  epoch: number;
  agents: string[];
  /** What it used since it was last retried. */
  usage?: Usage | undefined;
}

export interface ChildParked {
  /** How often it had been moved from outside. */
  moves: number;
  cancelled: boolean;
  /** It has a step to start once a gate above it has been answered again. */
  held?: boolean;
}

interface VisitBegun {
  /** The key of the scope that the visit is in. */
  scope: string;
  path: string;
  id: string;
  kind: Step['kind'];
}

/** Written only by the run's owner, under its epoch. */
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
  | { type: 'step.refused'; path: string; error: string; cause?: 'no_sandbox' | undefined }
  | {
      type: 'step.finished';
      path: string;
      status: Exclude<StepStatus, 'running'>;
      error?: string;
      exit?: Exit;
      set?: JsonObject;
    }
  | { type: 'loop.listed'; path: string; items: Json[] }
  | { type: 'scope.opened'; path: string; index: number }
  | { type: 'gate.renewed'; path: string; set: JsonObject }
  | ContentEvent
  | AttemptStarted
  | ({ type: 'attempt.finished'; path: string; attempt: number } & AttemptResult)
  | { type: 'child.started'; path: string; run: string; inputs: JsonObject }
  | ({ type: 'child.parked'; path: string } & ChildParked)
  | ({ type: 'child.finished'; path: string } & ChildResult);

export interface CancelRequested {
  type: 'run.cancel_requested';
  status: 'cancelled' | 'stopped';
  reason: string;
  /** Whether it ends the `finally` steps too. If it does not say, `endsCleanup` goes by who asked. */
  force?: boolean;
}

/** Any process may write these, under the stream's lock. */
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
 * Whether a request ends a run's `finally` steps too. A parent, or a slot that replaces the run, waits for them. A run
 * is superseded only while it waits at the gate, so there it must end.
 */
export function endsCleanup({ force, actor, status }: Recorded<CancelRequested>, isInCleanup: boolean): boolean {
  return force ?? (isInCleanup && (status === 'stopped' || (actor.kind !== 'engine' && actor.kind !== 'timer')));
}

/** Whether a run has got as far as its `finally` steps. */
export function hasReachedCleanup(events: Event[]): boolean {
  return events.findLast(({ type }) => type === 'run.concluded' || type === 'run.retried')?.type === 'run.concluded';
}

/** The request to end a run that stands among its events, if one does. A retry undoes those before it. */
export function cancellationIn(events: Event[]): CancelRequested | undefined {
  const last = events.findLast(({ type }) => type === 'run.cancel_requested' || type === 'run.retried');
  return last?.type === 'run.cancel_requested' ? last : undefined;
}
