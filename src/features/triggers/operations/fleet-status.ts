import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import type { Fleet, StatusPart, Warning } from '../../../runtime/feature/views.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { firstOfEachSource } from '../model/on/event-trigger.ts';
import { isPaused } from '../model/pause.ts';
import { findEvents } from '../store/events.ts';
import { listPauses } from '../store/schedules.ts';
import { listSources } from '../store/sources.ts';
import type { WorkflowTriggers } from '../views/schedule-view.ts';
import { likelyRenames } from './likely-renames.ts';
import { scheduleViewer } from './list-schedules.ts';

/** What triggers add to `status`. */
export async function triggerStatus(runtime: Runtime, fleet: Fleet): Promise<StatusPart> {
  const pauses = (await listPauses(runtime.store.db)).filter(({ endedAt }) => endedAt === null);
  const view = await scheduleViewer(runtime);
  const sources = new Map((await listSources(runtime.store.db)).map((it) => [`${it.workflow}/${it.source}`, it]));
  const renames = await likelyRenames(runtime, new Set(fleet.workflows.map(({ listing }) => listing.name)));
  const refused = new Map<string, string>();
  for (const { listing } of fleet.workflows.filter(({ listing }) => listing.eventTriggers.length > 0)) {
    const [latest] = await findEvents(runtime.store.db, { workflow: listing.name, limit: 1 });
    if (latest?.outcome === 'refused' && latest.code !== 'overlap') refused.set(listing.name, latest.id);
  }
  const workflows = fleet.workflows.map(({ listing }): WorkflowTriggers => {
    const schedules = listing.schedules.map((schedule) => view(listing.name, schedule));
    const triggers = firstOfEachSource(listing.eventTriggers).map(({ kind, source }) => {
      const { failures = 0, isSilent = false } = sources.get(`${listing.name}/${source}`) ?? {};
      return { kind, source, failures, silent: isSilent };
    });
    const paused = isPaused(pauses, listing.name);
    const mayFire = !paused && !renames.some(({ to }) => to === listing.name);
    return {
      schedules,
      triggers,
      refused_event: refused.get(listing.name) ?? null,
      paused,
      next_fire: (mayFire && schedules.flatMap(({ next }) => next ?? []).sort()[0]) || null,
      missed: schedules.reduce((sum, { missed }) => sum + missed, 0),
    };
  });
  const warnings: Warning[] = renames.map(({ message }) => ({ code: 'likely_rename', message }));
  if (!fleet.hasWorker && workflows.some(({ next_fire }) => next_fire))
    warnings.push({ code: 'no_scheduler', message: 'No scheduler is running, so no schedule will fire.' });
  else if (!fleet.hasWorker && workflows.some(({ triggers, paused }) => triggers.length > 0 && !paused))
    warnings.push({ code: 'no_scheduler', message: 'No scheduler is running, so no event will start a run.' });
  return { fleet: { paused: pauses.some(({ stream }) => stream === PROJECT_STREAM) }, workflows, warnings };
}
