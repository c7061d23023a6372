import type { GateTimer } from '../../core/decisions/decision.ts';
import { runStream } from '../../core/journal/streams.ts';
import { MIN_JUMP_MS } from '../../core/time/clock.ts';
import { listRuns } from '../../host/store/records/runs.ts';
import type { StoreReader } from '../../host/store/store.ts';

/**
 * What a timer that starts now must remember, if the clock is earlier than the journal, as on a machine that has booted
 * without a hardware clock. Events are not indexed by time, so the newest run stands for the journal.
 */
export async function noteIfClockIsBehind(reader: StoreReader, now: number): Promise<Pick<GateTimer, 'behind'>> {
  const [newest] = await listRuns(reader.db, { limit: 1 });
  if (!newest) return {};
  const stream = runStream(newest.id);
  const [last] = await reader.events(stream, (await reader.head(stream)).seq - 1);
  const hadShown = Math.max(newest.createdAt, last?.at ?? 0);
  return hadShown - now >= MIN_JUMP_MS ? { behind: { hadShown } } : {};
}
