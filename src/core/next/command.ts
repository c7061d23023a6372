import type { DecisionEvent } from '../decisions/decision-events.ts';
import { StepError } from '../errors.ts';
import type { Context } from '../expression/expression.ts';
import type { Json } from '../json/json.ts';
import { LIMITS } from '../limits.ts';
import type { ExecutionEvent, Exit } from '../runs/run-events.ts';
import { formatBytes } from '../text/words.ts';
import type { ClockReading } from '../time/clock.ts';
import type { AttachedEvent } from '../turns/attached-turn.ts';
import type { CheckpointStep, ChildStep, Step, TaskStep } from '../workflow/workflow.ts';
import { contextAt, type EvaluationSite, type EvidenceReader } from './context.ts';
import type { RunState, Visit } from './state.ts';

/** What the engine should do now. A run with no command and nothing in flight is waiting. */
export type Command =
  | { type: 'record'; event: ExecutionEvent | DecisionEvent | AttachedEvent }
  | { type: 'attempt'; visit: Visit<TaskStep> }
  | { type: 'ask'; visit: Visit<CheckpointStep> }
  /** Makes the commits that `gate` approved. `visit` is the gate, or the later visit that asked it again. */
  | { type: 'commit'; visit: Visit; gate: Visit<CheckpointStep> }
  | { type: 'child'; visit: Visit<ChildStep>; cancel: boolean }
  /** If `parks` is set, the run releases its process while it waits, however short the wait is. */
  | { type: 'sleep'; until: number; parks?: boolean }
  | { type: 'conclude'; exit: Exit | undefined };

/** Everything that `next` needs apart from the run's state. */
export interface World {
  now: number;
  /** Like `now`, with what is needed to tell later whether the clock has been set. */
  readClock(): ClockReading;
  evidence: EvidenceReader;
  /** The paths of the visits for which the engine is already executing a command. */
  busy: { has(path: string): boolean };
  /** Whether the current settings make this agent an attached one, whose turns an MCP caller takes. */
  isAttached(agent: string): boolean;
  /** A parent run is asking a gate again, so this run must not start a step. */
  isBlockedByParent: boolean;
}

/** The arguments that one call of `next` passes down the tree of visits. */
export interface Frame extends World {
  state: RunState;
  /** Nothing new may start here: the run is cancelled, or a parallel branch has ended its group. */
  isEnding: boolean;
}

type Finished = Extract<ExecutionEvent, { type: 'step.finished' }>;

export function record(event: ExecutionEvent | DecisionEvent | AttachedEvent): Command[] {
  return [{ type: 'record', event }];
}

export function finish(
  visit: Visit,
  status: Finished['status'],
  rest: Pick<Finished, 'error' | 'exit' | 'set'> = {},
): Command[] {
  return record({ type: 'step.finished', path: visit.path, status, ...rest });
}

export function fail(visit: Visit, error: string): Command[] {
  return finish(visit, 'failed', failure(visit.step, error));
}

export function failure(step: Step, error: string): { error: string; exit?: Exit } {
  if ('continueOnError' in step && step.continueOnError) return { error };
  return { error, exit: { type: 'end', status: 'failed', reason: `Step "${step.id}" failed: ${error}` } };
}

export function stop(visit: Visit, reason: string, rejected?: true): Command[] {
  return finish(visit, 'stopped', { exit: { type: 'end', status: 'stopped', reason, rejected } });
}

/** Ends a visit that will not get to finish its work. */
export function abandon(visit: Visit): Command[] {
  return finish(visit, 'cancelled', { exit: { type: 'end', status: 'cancelled', reason: null } });
}

export function contextOf({ state, evidence }: Frame, site: EvaluationSite): Context {
  return contextAt(state, evidence, site);
}

/** Runs something that evaluates expressions. If one has no value, `otherwise` gets the cause. */
export function orElse<T>(attempt: () => T, otherwise: (cause: string) => T): T {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof StepError) return otherwise(error.message);
    throw error;
  }
}

/** Returns the result in a list, or an empty list if an expression has no value yet. */
export function ifKnown<T>(evaluate: () => T): T[] {
  return orElse(
    () => [evaluate()],
    () => [],
  );
}

/** Checks that a value is small enough to go into an event. */
export function recordable<T extends Json>(value: T): T {
  if (JSON.stringify(value).length <= LIMITS.recordedBytes) return value;
  throw new StepError(
    `The value is larger than ${formatBytes(LIMITS.recordedBytes)}. Keep it in a file, and pass the path.`,
  );
}
