import { ENGINE } from '../../../core/access/actor.ts';
import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import { count } from '../../../core/text/words.ts';
import { endOfWait, isoTime } from '../../../core/time/clock.ts';
import { memoryId } from '../../../core/turns/memory.ts';
import type { TurnFailure } from '../../../core/turns/trace.ts';
import { recall } from '../../../host/store/records/memory.ts';
import type { ActiveRun } from '../../engine/active-run.ts';
import { newEvent, type Runtime } from '../../runtime.ts';
import type { Turn } from '../turn.ts';

const LONGEST_WAIT_MS = 31 * 86_400_000;
/** A wait is at least this, doubled for each one before it, so that a reset time which is too hopeful spends few waits. */
const LEAST_MS = { stated: 1000, guessed: 60_000 };
const LONGEST_GUESS_MS = 3_600_000;
/** A person is told of a limit that keeps a step waiting this long in all. */
const LASTING_MS = 3_600_000;

/** When a usage limit that any run has met will lift, if one is in force. A run that a person has since retried tries for itself. */
export async function limitedUntil({ runtime, state }: ActiveRun, agent: string): Promise<number | undefined> {
  const limit = await limitInForce(runtime, agent);
  return limit && limit.at > (state.retriedAt ?? -Infinity) ? limit.until : undefined;
}

/** The result of a turn that met a usage limit: no failure, but a wait. Every other run of its agent then waits too. */
export async function waitOutLimit(turn: Turn, result: AttemptResult, failure: TurnFailure): Promise<AttemptResult> {
  const { runtime, visit } = turn;
  const { agent } = visit.step;
  const { waits, attempts } = visit.own;
  if (waits >= LIMITS.usageWaits) {
    const error = `${failure.message} It did not lift in ${count(waits, 'wait')}.`;
    return { ...result, status: 'failed', error, failure, final: true };
  }
  const now = runtime.clock.now();
  const { resetsAt } = failure;
  const least = Math.min(LEAST_MS[resetsAt === undefined ? 'guessed' : 'stated'] * 2 ** waits, LONGEST_GUESS_MS);
  const until = Math.min(Math.max(resetsAt ?? now, now + least), now + LONGEST_WAIT_MS);
  await recordLimit(runtime, agent, until);
  const error = `${failure.message} The step goes on at ${isoTime(until)}.`;
  const firstMet = attempts.filter((attempt) => attempt.result?.status === 'limited').at(-waits);
  const since = (waits > 0 && firstMet?.startedAt) || now;
  const lasting = until - since >= LASTING_MS && ({ isLasting: true } as const);
  return { ...result, status: 'limited', error, failure: { ...failure, resetsAt: until, ...lasting } };
}

/** A turn that began under a limit and met none shows that it has lifted early, as after a change of plan. */
export async function liftLimit({ runtime, visit }: Turn): Promise<void> {
  const { agent } = visit.step;
  const limit = await limitInForce(runtime, agent);
  if (limit && limit.at < (visit.own.attempts.at(-1)?.startedAt ?? 0))
    await recordLimit(runtime, agent, runtime.clock.now());
}

async function limitInForce(
  { store, clock }: Runtime,
  agent: string,
): Promise<{ at: number; until: number } | undefined> {
  const limit = await recall(store.db, 'usage_limit', memoryId.usageLimit(agent));
  const now = clock.now();
  return limit && endOfWait(limit.at, limit.until, now) > now ? limit : undefined;
}

async function recordLimit(runtime: Runtime, agent: string, until: number): Promise<void> {
  const event = newEvent(runtime, ENGINE, { type: 'memory.agent_limited', agent, until });
  await runtime.store.write((tx) => tx.append(PROJECT_STREAM, [event]));
}
