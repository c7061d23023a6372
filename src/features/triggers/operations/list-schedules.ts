import { isoTime } from '../../../core/time/clock.ts';
import { refuseProblems } from '../../../host/project/workflows/definitions.ts';
import { type Listing, workflowCache } from '../../../host/project/workflows/workflow-cache.ts';
import { requireWorkflow } from '../../../runtime/runs/workflow-names.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { isPaused } from '../model/pause.ts';
import type { Schedule } from '../model/schedule.ts';
import { GRACE_MS, isAheadOfClock } from '../model/slot-plan.ts';
import { Timetable } from '../model/timetable.ts';
import { listPauses, listSchedules, listSlots, missedSince } from '../store/schedules.ts';
import type { ScheduleDetail, ScheduleView } from '../views/schedule-view.ts';
import { slotView } from '../views/schedule-view.ts';

const MISSED_WINDOW_MS = 7 * 86_400_000;
const UPCOMING = 3;

/** Reads the state of every schedule in two queries, and returns a function that makes the view of any one. */
export async function scheduleViewer({
  store,
  clock,
}: Runtime): Promise<(workflow: string, of: Schedule) => ScheduleView> {
  const now = clock.now();
  const byKey = <T extends { workflow: string; schedule: string }>(rows: T[]): Map<string, T> =>
    new Map(rows.map((row) => [`${row.workflow}/${row.schedule}`, row]));
  const states = byKey(await listSchedules(store.db));
  const misses = byKey(await missedSince(store.db, now - MISSED_WINDOW_MS));
  // Many workflows share a cron line, so each next slot is found only once.
  const nextSlots = new Map<string, string | null>();
  const nextSlot = (cron: string, timezone: string, due: number | null): string | null => {
    const key = `${cron} ${timezone} ${due}`;
    if (!nextSlots.has(key)) {
      const timetable = new Timetable(cron, timezone);
      const isComing = due !== null && due > now && !isAheadOfClock(timetable, due, now);
      nextSlots.set(key, isoTime(isComing ? due : timetable.after(now)));
    }
    return nextSlots.get(key) ?? null;
  };
  return (workflow, { key, cron, timezone, overlap, catchUp, inputs }) => {
    const due = states.get(`${workflow}/${key}`)?.next ?? null;
    const missed = misses.get(`${workflow}/${key}`);
    return {
      cron,
      timezone,
      overlap,
      catch_up: catchUp,
      inputs,
      next: nextSlot(cron, timezone, due),
      missed: missed?.count ?? 0,
      last_missed: isoTime(missed?.last),
      overdue_since: due !== null && now - due > GRACE_MS ? isoTime(due) : null,
    };
  };
}

/** Each schedule of a workflow, or of all, with its coming slots and the outcomes of its latest ones. */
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
  // Finding slots is most of the work, and many workflows share a cron line, so each forecast is made once.
  const forecasts = new Map<string, Forecast>();
  for (const { name, schedules: own } of listings) {
    for (const schedule of own) {
      const seen = view(name, schedule);
      const key = `${seen.cron} ${seen.timezone} ${seen.next}`;
      const forecast = forecasts.get(key) ?? forecastOf(seen);
      forecasts.set(key, forecast);
      const slots = (await listSlots(store.db, name, schedule.key, limit)).map(slotView);
      const paused = isPaused(pauses, name);
      details.push({ workflow: name, ...seen, ...forecast, ...(paused && { upcoming: [] }), paused, slots });
    }
  }
  return details;
}

type Forecast = Pick<ScheduleDetail, 'description' | 'upcoming'>;

function forecastOf({ cron, timezone, next }: ScheduleView): Forecast {
  const timetable = new Timetable(cron, timezone);
  const upcoming = next ? [next] : [];
  for (let at = next; at && upcoming.length < UPCOMING; ) {
    at = isoTime(timetable.after(Date.parse(at)));
    if (at) upcoming.push(at);
  }
  return { description: timetable.describe(), upcoming };
}
