import { ENGINE } from '../../../core/access/actor.ts';
import type { CheckpointStep } from '../../../core/workflow/workflow.ts';
import { findDecision, listDecisions } from '../../../host/store/records/decisions.ts';
import { requestCancel } from '../../runs/request-change.ts';
import type { ActiveRun } from '../active-run.ts';
import { driveAndRelease, readRun } from '../ownership.ts';

/** Asks the older runs that wait at a gate to stop, and returns the ids of their top-level runs. */
export async function supersede({ runtime, state, id }: ActiveRun, gate: CheckpointStep): Promise<Set<string>> {
  const { root } = await readRun(runtime.store, id);
  const roots = new Set<string>();
  for (const open of await listDecisions(runtime.store.db, { workflow: state.workflow.name, status: 'open' })) {
    if (open.kind !== 'checkpoint' || open.address !== gate.address) continue;
    const older = await readRun(runtime.store, open.run);
    if (older.position >= state.created.position || older.root === root) continue;
    const isStopping = await requestCancel(runtime, older.id, {
      status: 'stopped',
      reason: `Superseded by ${id} at "${gate.id}".`,
      by: ENGINE,
      // A run whose gate has just been answered must not be stopped halfway through the work that was approved.
      onlyIf: async (tx) => (await findDecision(tx.db, open.id))?.status === 'open',
    });
    if (isStopping) roots.add(older.root);
  }
  return roots;
}

/** Runs a superseded run's `finally` steps, unless another process owns that run. */
export async function finishSuperseded(run: ActiveRun, root: string): Promise<void> {
  await driveAndRelease(run.runtime, root, () => run.drive(root, { onEvent: undefined }));
}
