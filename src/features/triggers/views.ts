import { PROJECT_STREAM } from '../../core/journal/streams.ts';
import type { Fleet, Measure, StatusPart, Warning } from '../../runtime/feature/views.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { likelyRenames } from './operations/likely-renames.ts';
import type { ScheduleView } from './operations/schedules.ts';
import { scheduleViewer } from './operations/schedules.ts';
import { isPaused, listPauses } from './store.ts';

interface WorkflowSchedules {
  schedules: ScheduleView[];
  /** By itself or with the fleet. */
  paused: boolean;
  /** The soonest slot of its schedules. Null while it is paused, or may be another workflow renamed. */
  next_fire: string | null;
  /** The slots of its schedules that were missed in the past seven days. */
  missed: number;
}

export async function scheduleStatus(runtime: Runtime, fleet: Fleet): Promise<StatusPart> {
  const pauses = (await listPauses(runtime.store.db)).filter(({ endedAt }) => endedAt === null);
  const view = await scheduleViewer(runtime);
  const renames = await likelyRenames(runtime);
  const workflows = fleet.workflows.map(({ listing }): WorkflowSchedules => {
    const schedules = listing.schedules.map((schedule) => view(listing.name, schedule));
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

export function missedSlots(workflows: (WorkflowSchedules & { name: string })[]): Measure {
  return {
    name: 'countersign_workflow_missed_slots',
    help: "Slots of a workflow's schedules that were missed in the past seven days.",
    samples: workflows
      .filter(({ schedules }) => schedules.length > 0)
      .map(({ name, missed }) => [{ workflow: name }, missed]),
  };
}

declare module '../../runtime/feature/views.ts' {
  interface AddedToWorkflow extends WorkflowSchedules {}
  interface WarningCodes {
    likely_rename: true;
    no_scheduler: true;
  }
  interface AddedToFleet {
    /** The whole fleet is paused. */
    paused: boolean;
  }
  interface AddedToRename {
    /** The workflow itself is paused, whatever the fleet is. */
    paused: boolean;
  }
}
