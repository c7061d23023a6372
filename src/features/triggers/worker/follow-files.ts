import { setImmediate as yieldTurn } from 'node:timers/promises';
import { ENGINE } from '../../../core/access/actor.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { isoTime } from '../../../core/time/clock.ts';
import type { Listing } from '../../../host/project/workflow-cache.ts';
import type { StoreReader } from '../../../host/store/store.ts';
import { firstNameOf } from '../../../host/store/upkeep/rename.ts';
import type { Scan } from '../../../runtime/feature/worker.ts';
import type { WorkerContext } from '../../../runtime/feature/worker-loop.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import type { LikelyRename } from '../operations/likely-renames.ts';
import { likelyRenames } from '../operations/likely-renames.ts';
import { listSchedules } from '../store.ts';
import { reconcile } from './reconcile.ts';

/** Keeps the journal's schedules in line with the workflows' files. */
export function followSchedules(runtime: Runtime, { log, signal }: WorkerContext): (scan: Scan) => Promise<void> {
  let seen: Map<string, Listing | undefined> | undefined;

  const follow = async (workflow: string, listing: Listing | undefined): Promise<void> => {
    // A broken file says nothing of what its schedules should be, so they stay as they were.
    for (const event of listing?.errors.length ? [] : await reconcile(runtime, workflow, listing?.schedules ?? [])) {
      const next = event.type === 'schedule.added' ? isoTime(event.next) : undefined;
      const text = `${workflow}: "${event.schedule}" ${next ? `first fires at ${next}` : 'is no longer scheduled'}.`;
      log('info', event.type, text, { workflow, schedule: event.schedule, next });
    }
    await yieldTurn();
  };

  return async ({ workflows }) => {
    seen ??= new Map((await listSchedules(runtime.store.db)).map(({ workflow }) => [workflow, undefined]));
    const gone = new Set(seen.keys());
    let renames: LikelyRename[] | undefined;
    for (const listing of workflows) {
      if (signal.aborted) return;
      gone.delete(listing.name);
      if (seen.get(listing.name) === listing) continue;
      renames ??= await likelyRenames(runtime);
      const rename = renames.find(({ to }) => to === listing.name);
      if (rename) {
        if (await recordSuspicion(runtime, rename))
          log('warn', 'workflow.rename_suspected', rename.message, { workflow: rename.to });
        // It is left unseen, so that the next scan finds a person's answer.
        continue;
      }
      await follow(listing.name, listing);
      seen.set(listing.name, listing);
    }
    for (const workflow of gone) {
      await follow(workflow, undefined);
      seen.delete(workflow);
    }
  };
}

/** Records a likely rename once, whichever worker finds it, so that a person is told once. False if it is on record. */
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
