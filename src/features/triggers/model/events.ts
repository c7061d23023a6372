import type { Recorded } from '../../../core/journal/events.ts';
import type { Histories, Rename } from '../../../core/journal/rename.ts';
import type { Alert } from '../../../runtime/feature/reports.ts';
import type { Overlap } from './overlap.ts';
import type { PauseEvent } from './pause.ts';
import type { Span } from './timetable.ts';

/** What happened to one slot, or to several consecutive slots that had the same outcome. */
export type SlotOutcome = Span &
  (
    | { outcome: 'started'; run: string; overlap: Overlap; variant: string }
    | { outcome: 'skipped' | 'missed' | 'failed'; reason: string }
  );

/** These are in the workflow's stream. `next` is the first slot that has no outcome yet, or null if none will come. */
export type ScheduleEvent =
  | { type: 'schedule.added'; schedule: string; cron: string; timezone: string; next: number | null }
  | { type: 'schedule.removed'; schedule: string }
  /**
   * The clock was far ahead, and has been corrected. Outcomes that reach past `to` no longer count, except those
   * that started a run. Earlier releases dropped those too, and wrote no `keepsStarted`.
   */
  | { type: 'schedule.rewound'; schedule: string; to: number; next: number | null; keepsStarted?: true }
  | ({ type: 'schedule.settled'; schedule: string; next: number | null } & SlotOutcome);

export interface ScheduleState {
  workflow: string;
  schedule: string;
  cron: string;
  timezone: string;
  /**
   * The first slot that has no outcome. Null once the schedule is removed: its row stays, so that adding it again
   * repeats no slot.
   */
  next: number | null;
  /** Every slot up to this time has an outcome. */
  through: number | null;
}

export function isScheduleEvent(event: Recorded): event is Recorded<ScheduleEvent> {
  return event.type.startsWith('schedule.');
}

export function evolveSchedule(
  workflow: string,
  before: ScheduleState | undefined,
  event: ScheduleEvent,
): ScheduleState {
  if (event.type === 'schedule.added') {
    const { schedule, cron, timezone, next } = event;
    return { workflow, schedule, cron, timezone, next, through: before?.through ?? null };
  }
  if (!before) throw new Error(`The journal has ${event.type} for "${event.schedule}", which was never added.`);
  if (event.type === 'schedule.rewound') return { ...before, next: event.next, through: event.to };
  return event.type === 'schedule.removed'
    ? { ...before, next: null }
    : { ...before, next: event.next, through: event.last };
}

/**
 * This is in the new name's stream, and only raises a notice. Whether a rename is suspected is always worked out from
 * the files.
 */
interface RenameSuspected extends Rename {
  type: 'workflow.rename_suspected';
  message: string;
}

export function renameAlert(event: Recorded): Alert | undefined {
  if (event.type !== 'workflow.rename_suspected') return undefined;
  const { type, from, to: workflow, message: text } = event;
  return { type, title: `Was ${from} renamed to ${workflow}?`, text, workflow, run: null, subject: null };
}

/**
 * Keeps one outcome for each slot when a workflow is renamed. If both names have an outcome for a slot, the old name's
 * wins.
 */
export function mergeSlots({ ofOldName, ofNewName }: Histories): Histories {
  const slotOf = ({ schedule, first }: { schedule: string; first: number }): string => `${schedule} ${first}`;
  const withOutcome = new Set(ofOldName.flatMap((event) => (event.type === 'schedule.settled' ? slotOf(event) : [])));
  return {
    ofOldName,
    ofNewName: ofNewName.map((event) => {
      if (event.type !== 'schedule.settled' || !withOutcome.has(slotOf(event))) return event;
      // The schedule must still move past the slot.
      const added = ofNewName.find((other) => other.type === 'schedule.added' && other.schedule === event.schedule);
      return { ...added, next: event.next, at: event.at } as Recorded;
    }),
  };
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    triggers: ScheduleEvent | PauseEvent | RenameSuspected;
  }
}

declare module '../../../runtime/feature/reports.ts' {
  interface AlertTypes {
    'workflow.rename_suspected': true;
  }
}
