import { ENGINE } from '../../../core/access/actor.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import { truncate } from '../../../core/text/words.ts';
import { type MemoryEvent, memoryId } from '../../../core/turns/memory.ts';
import type { FailureCause } from '../../../core/turns/trace.ts';
import { recall } from '../../../host/store/records/memory.ts';
import { newEvent } from '../../runtime.ts';
import type { ToolContext } from '../kind.ts';
import { consumeAnswers } from './request-answers.ts';

const BEFORE_THE_PROMPT_IS_READ = new Set<FailureCause | undefined>([
  'missing_agent',
  'login',
  'bad_key',
  'no_credit',
  'endpoint',
  'usage_limit',
]);

/** Keeps what a step's later runs must know of a judged attempt: the check that failed, and the answers that it used up. */
export async function recordMemory(
  { status, error, checks, failure }: AttemptResult,
  { runtime, origin }: Pick<ToolContext, 'runtime' | 'origin'>,
): Promise<void> {
  const { store } = runtime;
  const record = (event: MemoryEvent): Promise<unknown> =>
    store.write((tx) => tx.append(workflowStream(origin.workflow), [newEvent(runtime, ENGINE, event)]));
  if (error && checks.some(({ passed }) => !passed))
    await record({ type: 'memory.check_failed', origin, error: truncate(error, LIMITS.toolTextCharacters) });
  else if (status === 'succeeded' && (await recall(store.db, 'failed_check', memoryId.failedCheck(origin))))
    await record({ type: 'memory.check_passed', origin });

  const wasCutShort = status === 'interrupted' || status === 'cancelled';
  if (!wasCutShort && !BEFORE_THE_PROMPT_IS_READ.has(failure?.cause)) await consumeAnswers(runtime, origin);
}
