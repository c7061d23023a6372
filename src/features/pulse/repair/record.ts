import { type Actor, ENGINE } from '../../../core/access/actor.ts';
import type { Event, Recorded } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { stopSideRun } from '../../../runtime/purposes/side-run.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { findRepair } from '../store/repairs.ts';
import type { Repair, RepairFacts, RepairStatus } from './events.ts';
import { stageOf } from './subject.ts';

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
