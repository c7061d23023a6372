import type { JsonObject } from '../../../core/json/json.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { refuseProblems } from '../../../host/project/definitions.ts';
import { type Listing, workflowCache } from '../../../host/project/workflow-cache.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { GRACE_MS } from '../model/plan.ts';
import type { Schedule } from '../model/schedule.ts';
import { Timetable } from '../model/timetable.ts';
import { isPaused, listPauses, listSchedules, listSlots, missedSince, type SlotRow } from '../store.ts';
import { isAheadOfClock } from '../worker/realign.ts';

const MISSED_FOR_MS = 7 * 86_400_000;
const UPCOMING = 3;

export interface ScheduleView {
  cron: string;
  timezone: string;
  overlap: Schedule['overlap'];
  catch_up: Schedule['catchUp'];
  inputs: JsonObject;
  /** Its next slot, whether or not it is paused. */
  next: string | null;
  /** How many slots were recorded as missed, or could not start, in the past seven days; and the last of them. */
  missed: number;
  last_missed: string | null;
  /** A slot that has passed with no outcome, because no scheduler has seen it yet. */
  overdue_since: string | null;
}

export interface SlotView {
  /** One slot, or the first and last of several in a row that came to the same end. */
  first: string;
  last: string;
  count: number;
  outcome: SlotRow['outcome'];
  run: string | null;
  reason: string | null;
}

export interface ScheduleDetail extends ScheduleView {
  workflow: string;
  description: string;
  paused: boolean;
  upcoming: string[];
  /** Newest first. */
  slots: SlotView[];
}

/** Reads what the store knows of every schedule at once, and gives the way to view each. */
export async function scheduleViewer({
  store,
  clock,
}: Runtime): Promise<(workflow: string, of: Schedule) => ScheduleView> {
  const now = clock.now();
  const byKey = <T extends { workflow: string; schedule: string }>(rows: T[]): Map<string, T> =>
    new Map(rows.map((row) => [`${row.workflow}/${row.schedule}`, row]));
  const states = byKey(await listSchedules(store.db));
  const misses = byKey(await missedSince(store.db, now - MISSED_FOR_MS));
  return (workflow, { key, cron, timezone, overlap, catchUp, inputs }) => {
    const due = states.get(`${workflow}/${key}`)?.next ?? null;
    const missed = misses.get(`${workflow}/${key}`);
    const timetable = new Timetable(cron, timezone);
    const isComing = due !== null && due > now && !isAheadOfClock(timetable, due, now);
    return {
      cron,
      timezone,
      overlap,
      catch_up: catchUp,
      inputs,
      next: isoTime(isComing ? due : timetable.after(now)),
      missed: missed?.count ?? 0,
      last_missed: isoTime(missed?.last),
      overdue_since: due !== null && now - due > GRACE_MS ? isoTime(due) : null,
    };
  };
}

/** Each schedule of a workflow, or of all, with its coming slots and what became of its latest. */
export async function schedules(
  runtime: Runtime,
  { workflow, limit }: { workflow?: string | undefined; limit: number },
): Promise<ScheduleDetail[]> {
  const { project, store } = runtime;
  const listings: Listing[] = [];
  if (workflow === undefined) listings.push(...(await workflowCache(project).list()));
  else {
    requireWorkflow(project, workflow);
    const listing = (await workflowCache(project).get(workflow)) as Listing;
    refuseProblems(listing.errors);
    listings.push(listing);
  }
  const view = await scheduleViewer(runtime);
  const pauses = await listPauses(store.db);
  const details: ScheduleDetail[] = [];
  // A fleet shares a few cron lines, and finding slots is most of the work.
  const outlooks = new Map<string, Outlook>();
  for (const { name, schedules: own } of listings) {
    for (const schedule of own) {
      const seen = view(name, schedule);
      const key = `${seen.cron} ${seen.timezone} ${seen.next}`;
      const outlook = outlooks.get(key) ?? outlookOf(seen);
      outlooks.set(key, outlook);
      const slots = (await listSlots(store.db, name, schedule.key, limit)).map(slotView);
      const paused = isPaused(pauses, name);
      details.push({ workflow: name, ...seen, ...outlook, paused, slots });
    }
  }
  return details;
}

type Outlook = Pick<ScheduleDetail, 'description' | 'upcoming'>;

function outlookOf({ cron, timezone, next }: ScheduleView): Outlook {
  const timetable = new Timetable(cron, timezone);
  const upcoming = next ? [next] : [];
  for (let at = next; at && upcoming.length < UPCOMING; ) {
    at = isoTime(timetable.after(Date.parse(at)));
    if (at) upcoming.push(at);
  }
  return { description: timetable.describe(), upcoming };
}

function slotView({ first, last, count, outcome, run, reason }: SlotRow): SlotView {
  return { first: isoTime(first), last: isoTime(last), count, outcome, run, reason };
}
