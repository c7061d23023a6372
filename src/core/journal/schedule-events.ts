import type { Recorded } from './events.ts';

/** What became of one slot, or of several in a row that came to the same end. */
export interface Settled {
  outcome: 'started' | 'skipped' | 'missed' | 'failed';
  from: number;
  to: number;
  count: number;
  run: string | null;
  reason: string | null;
}

/** In the workflow's stream. `next` is the first slot that has no outcome yet, or null if none will come. */
export type ScheduleEvent =
  | { type: 'schedule.added'; schedule: string; next: number | null }
  | { type: 'schedule.removed'; schedule: string }
  | ({ type: 'schedule.settled'; schedule: string; next: number | null } & Settled);

/** In a workflow's stream, or for the whole fleet in the project's. */
export type PauseEvent = { type: 'pause.began' } | { type: 'pause.ended' };

export interface ScheduleState {
  workflow: string;
  schedule: string;
  /** Null once it is removed. Its row stays, so that adding it again repeats no slot. */
  next: number | null;
  /** The latest slot that has an outcome. */
  through: number | null;
  /** How many slots were missed in all, and the latest of them. */
  missed: number;
  missedAt: number | null;
}

/** The latest pause of a stream. `endedAt` is null while it lasts. */
export interface Pause {
  stream: string;
  beganAt: number;
  endedAt: number | null;
}

export function isScheduleEvent(event: Recorded): event is Recorded<ScheduleEvent> {
  return event.type.startsWith('schedule.');
}

export function isPauseEvent(event: Recorded): event is Recorded<PauseEvent> {
  return event.type.startsWith('pause.');
}

export function evolveSchedule(
  workflow: string,
  before: ScheduleState | undefined,
  event: ScheduleEvent,
): ScheduleState {
  const state = before ?? { workflow, schedule: event.schedule, next: null, through: null, missed: 0, missedAt: null };
  if (event.type === 'schedule.removed') return { ...state, next: null };
  if (event.type === 'schedule.added') return { ...state, next: event.next };
  const missed = event.outcome === 'missed' && { missed: state.missed + event.count, missedAt: event.to };
  return { ...state, next: event.next, through: event.to, ...missed };
}

export function evolvePause(stream: string, before: Pause | undefined, { type, at }: Recorded<PauseEvent>): Pause {
  return type === 'pause.began'
    ? { stream, beganAt: at, endedAt: null }
    : { stream, beganAt: before?.beganAt ?? at, endedAt: at };
}
