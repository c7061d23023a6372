import { isoTime } from '../../core/clock.ts';
import { ENGINE } from '../../core/journal/actor.ts';
import { memoryId } from '../../core/journal/memory.ts';
import type { AttemptResult } from '../../core/journal/run-events.ts';
import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import type { TurnFailure } from '../../core/journal/trace.ts';
import { LIMITS } from '../../core/limits.ts';
import { count } from '../../core/words.ts';
import { recall } from '../../host/store/memory.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { stamp } from '../runtime.ts';
import type { Turn } from './turn.ts';

const SHORTEST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 31 * 86_400_000;
/** Where the agent does not say when its limit resets, the wait doubles from the first of these up to the second. */
const FIRST_GUESS_MS = 60_000;
const LONGEST_GUESS_MS = 3_600_000;

/** When a usage limit that any run has met will lift, if one is in force. A run that a person retried tries for itself. */
export async function limitedUntil({ runtime, state }: ActiveRun, agent: string): Promise<number | undefined> {
  if (state.definition.path !== state.created.definition.path) return undefined;
  const limit = await recall(runtime.store.db, 'usage_limit', memoryId.usageLimit(agent));
  return limit && limit.until > runtime.clock.now() ? limit.until : undefined;
}

/** The result of a turn that met a usage limit: no failure, but a wait. Every other run of its agent then waits too. */
export async function waitOutLimit(turn: Turn, result: AttemptResult, failure: TurnFailure): Promise<AttemptResult> {
  const { runtime, visit } = turn;
  const { agent } = visit.step;
  const { waits } = visit.own;
  if (waits >= LIMITS.usageWaits) {
    const error = `${failure.message} It did not lift in ${count(waits, 'wait')}.`;
    return { ...result, status: 'failed', error, failure, final: true };
  }
  const now = runtime.clock.now();
  const wait =
    failure.resetsAt === undefined ? Math.min(FIRST_GUESS_MS * 2 ** waits, LONGEST_GUESS_MS) : failure.resetsAt - now;
  const until = now + Math.min(Math.max(wait, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
  await runtime.store.write((tx) =>
    tx.append(PROJECT_STREAM, [stamp(runtime, ENGINE, { type: 'memory.agent_limited', agent, until })]),
  );
  const error = `${failure.message} The step goes on at ${isoTime(until)}.`;
  return { ...result, status: 'limited', error, failure: { ...failure, resetsAt: until } };
}
