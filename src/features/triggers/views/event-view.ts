import type { JsonObject } from '../../../core/json/json.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Outcome } from '../model/on/event-record.ts';
import type { EventTrigger } from '../model/on/event-trigger.ts';
import type { StoredEvent } from '../store/events.ts';

export interface EventView {
  id: string;
  workflow: string;
  trigger: EventTrigger['kind'];
  source: string;
  summary: string;
  at: string;
  outcome: Outcome;
  /** Null if it started a run. */
  reason: string | null;
  /** The run that it started or, for a repeat, that the first event started. */
  run: string | null;
  replay_of: string | null;
}

export interface EventDetail extends EventView {
  /** What the trigger's expressions read as `event`, with secrets masked. Null if it is no longer kept. */
  payload: JsonObject | null;
}

export function eventView(record: StoredEvent): EventView {
  const { id, workflow, kind, source, summary, at, outcome, replayOf = null } = record;
  const reason = 'reason' in record ? record.reason : null;
  const run = ('run' in record && record.run) || null;
  return { id, workflow, trigger: kind, source, summary, at: isoTime(at), outcome, reason, run, replay_of: replayOf };
}

declare module '../../../runtime/feature/views.ts' {
  interface AddedToRun {
    /** The time that a scheduled run stands for. */
    slot: string | null;
    /** The id of the event that started it. */
    event: string | null;
  }
}
