import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import type { Fleet, StatusPart, Warning } from '../../../runtime/feature/views.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { isPaused } from '../model/pause.ts';
import { listPauses } from '../store.ts';
import type { ScheduleView, WorkflowTriggers } from '../views.ts';
import { likelyRenames } from './likely-renames.ts';
import { scheduleViewer } from './list-schedules.ts';

/** What triggers add to `status`. */
export async function triggerStatus(runtime: Runtime, fleet: Fleet): Promise<StatusPart> {
  const pauses = (await listPauses(runtime.store.db)).filter(({ endedAt }) => endedAt === null);
  const view = await scheduleViewer(runtime);
  const renames = await likelyRenames(runtime);
  const workflows = fleet.workflows.map(({ listing }): WorkflowTriggers => {
    const schedules: ScheduleView[] = [];
    for (const trigger of listing.triggers) {
      switch (trigger.kind) {
        case 'schedule':
          schedules.push(view(listing.name, trigger));
          break;
        default:
          trigger.kind satisfies never;
      }
    }
    const paused = isPaused(pauses, listing.name);
    const mayFire = !paused && !renames.some(({ to }) => to === listing.name);
    return {
      schedules,
      paused,
      next_fire: (mayFire && schedules.flatMap(({ next }) => next ?? []).sort()[0]) || null,
      missed: schedules.reduce((sum, { missed }) => sum + missed, 0),
    };
  });
  const warnings: Warning[] = renames.map(({ message }) => ({ code: 'likely_rename', message }));
  if (!fleet.hasWorker && workflows.some(({ next_fire }) => next_fire))
    warnings.push({ code: 'no_scheduler', message: 'No scheduler is running, so no schedule will fire.' });
  return { fleet: { paused: pauses.some(({ stream }) => stream === PROJECT_STREAM) }, workflows, warnings };
}
