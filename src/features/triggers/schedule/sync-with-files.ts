import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { ENGINE } from '../../../core/access/actor.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Listing } from '../../../host/project/workflows/workflow-cache.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import { firstNameOf } from '../../../host/store/upkeep/rename.ts';
import type { Scan } from '../../../runtime/feature/worker.ts';
import type { WorkerContext } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import type { ScheduleEvent } from '../model/events.ts';
import type { Schedule } from '../model/schedule.ts';
import { scheduleChanges } from '../model/schedule-changes.ts';
import type { LikelyRename } from '../operations/likely-renames.ts';
import { likelyRenames } from '../operations/likely-renames.ts';
import { listSchedules } from '../store/schedules.ts';
import { updateSchedules } from './update-schedules.ts';

/** Returns the handler that, after each scan, updates the journal's schedules from the workflows' files. */
export function syncSchedulesOnScan(runtime: Runtime, { log, signal }: WorkerContext): (scan: Scan) => Promise<void> {
  let synced: Map<string, Listing | undefined> | undefined;

  const sync = async (workflow: string, listing: Listing | undefined): Promise<void> => {
    // A broken file says nothing of what its schedules should be, so they stay as they were.
    for (const event of listing?.errors.length
      ? []
      : await syncSchedules(runtime, workflow, listing?.schedules ?? [])) {
      const next = event.type === 'schedule.added' ? isoTime(event.next) : undefined;
      const text = `${workflow}: "${event.schedule}" ${next ? `first fires at ${next}` : 'is no longer scheduled'}.`;
      log('info', event.type, text, { workflow, schedule: event.schedule, next });
    }
    await yieldToEventLoop();
  };

  return async ({ workflows }) => {
    synced ??= new Map((await listSchedules(runtime.store.db)).map(({ workflow }) => [workflow, undefined]));
    const gone = new Set(synced.keys());
    let renames: LikelyRename[] | undefined;
    for (const listing of workflows) {
      if (signal.aborted) return;
      gone.delete(listing.name);
      if (synced.get(listing.name) === listing) continue;
      renames ??= await likelyRenames(runtime);
      const rename = renames.find(({ to }) => to === listing.name);
      if (rename) {
        if (await recordSuspicion(runtime, rename))
          log('warn', 'workflow.rename_suspected', rename.message, { workflow: rename.to });
        // The workflow is not noted as synced, so that each later scan checks whether a person has answered.
        continue;
      }
      await sync(listing.name, listing);
      synced.set(listing.name, listing);
    }
    for (const workflow of gone) {
      await sync(workflow, undefined);
      synced.delete(workflow);
    }
  };
}

/**
 * Records a likely rename once, whichever worker finds it, so that a person is told once. Returns false if it was
 * already recorded.
 */
async function recordSuspicion(runtime: Runtime, likely: LikelyRename): Promise<boolean> {
  const stream = workflowStream(likely.to);
  const isRecorded = async (reader: StoreReader): Promise<boolean> =>
    (await reader.events(stream)).findLast(({ type }) => type.startsWith('workflow.rename'))?.type ===
    'workflow.rename_suspected';
  if (await isRecorded(runtime.store)) return false;
  return runtime.store.write(async (tx) => {
    await tx.lock(stream);
    if ((await isRecorded(tx)) || (await firstNameOf(tx.db, likely.to))) return false;
    await tx.append(stream, [newEvent(runtime, ENGINE, { type: 'workflow.rename_suspected', ...likely })]);
    return true;
  });
}

/** Adds and removes a workflow's schedules in the journal, so that they match its file. Returns the events that did so. */
function syncSchedules(runtime: Runtime, workflow: string, schedules: Schedule[]): Promise<ScheduleEvent[]> {
  return updateSchedules(runtime, workflow, async (db) =>
    scheduleChanges(await listSchedules(db, workflow), schedules, runtime.clock.now()),
  );
}
