import type { Recorded } from '../../core/journal/events.ts';
import { runStream } from '../../core/journal/streams.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime } from '../../core/time/clock.ts';
import { attachedTurns } from '../../core/turns/attached-turn.ts';
import type { StoreReader } from '../../host/store/store.ts';

/** A turn of an attached agent that is not over. Fields may be added, and never removed. */
export interface AttachedView {
  run: string;
  path: string;
  agent: string;
  status: 'offered' | 'taken';
  /** When a turn that was taken times out. */
  deadline: string | null;
}

/** Those of a run, whose events the caller has read, and of the others in `family`. */
export async function attachedViews(
  store: StoreReader,
  run: RunSummary,
  events: Recorded[],
  family: RunSummary[],
): Promise<AttachedView[]> {
  const views: AttachedView[] = [];
  for (const { id, status } of [run, ...family.filter(({ id }) => id !== run.id)]) {
    if (isEnded(status)) continue;
    const turns = attachedTurns(id === run.id ? events : await store.events(runStream(id)));
    for (const { path, agent, open } of turns.filter(({ ending }) => !ending))
      views.push({ run: id, path, agent, status: open ? 'taken' : 'offered', deadline: isoTime(open?.deadline) });
  }
  return views;
}
