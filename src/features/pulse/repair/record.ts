import { type Actor, ENGINE } from '../../../core/access/actor.ts';
import type { Event, Recorded } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import { isParked, stopSideRun } from '../../../runtime/purposes/side-run.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { Repair, RepairFacts, RepairStatus } from '../model/repair.ts';
import { findRepair, listRepairs } from '../store/repairs.ts';
import { stageOf } from './agent/subject.ts';

export function repairMoved(
  runtime: Runtime,
  { id }: Repair,
  status: RepairStatus,
  facts: Partial<RepairFacts>,
  by: Actor = ENGINE,
): Recorded {
  return newEvent(runtime, by, { type: 'repair.moved', id, status, facts });
}

/** Moves a repair on, unless another process already has. Its stage is kept only while it may still go live. */
export async function moveRepair(
  runtime: Runtime,
  repair: Repair,
  status: RepairStatus,
  facts: Partial<RepairFacts>,
  ...more: Event[]
): Promise<void> {
  const stream = workflowStream(repair.workflow);
  await runtime.store.write(async (tx) => {
    await tx.lock(stream);
    if ((await findRepair(tx.db, repair.id))?.status !== repair.status) return;
    await tx.append(stream, [
      repairMoved(runtime, repair, status, facts),
      ...more.map((event) => newEvent(runtime, ENGINE, event)),
    ]);
  });
  if (status !== 'working' && status !== 'proposed')
    await stageOf(runtime.project, repair.workflow, repair.id).remove();
}

/** Ends a repair that has not been proposed, and its agent's turn. */
export async function failRepair(
  runtime: Runtime,
  repair: Repair,
  reason: string,
  facts: Partial<RepairFacts> = {},
): Promise<void> {
  await stopSideRun(runtime, repair.id, reason);
  await moveRepair(runtime, repair, 'failed', { ...facts, reason });
}

/** Fails the repairs that no process is at work on. The run that was cut off may be a trial's, so this goes by the repairs. */
export async function failCutOffRepairs(runtime: Runtime, workflow: string, reason: string): Promise<void> {
  for (const repair of await listRepairs(runtime.store.db, workflow)) {
    if (repair.status !== 'working') continue;
    const run = await findRun(runtime.store.db, repair.id);
    if (!run || !isParked(run)) await failRepair(runtime, repair, reason);
  }
}
