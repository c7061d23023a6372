import { ENGINE } from '../../../core/access/actor.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import type { Database } from '../../../host/store/tables.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { ScheduleEvent } from '../model/events.ts';

/**
 * Records and returns the events that `changes` gives under the workflow's lock. There are usually none, so it first
 * asks without the lock.
 */
export async function updateSchedules(
  runtime: Runtime,
  workflow: string,
  changes: (db: Database) => Promise<ScheduleEvent[]>,
): Promise<ScheduleEvent[]> {
  const stream = workflowStream(workflow);
  if ((await changes(runtime.store.db)).length === 0) return [];
  return runtime.store.write(async (tx) => {
    await tx.lock(stream);
    const events = await changes(tx.db);
    await tx.append(
      stream,
      events.map((event) => newEvent(runtime, ENGINE, event)),
    );
    return events;
  });
}
