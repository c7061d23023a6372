import { ENGINE } from '../../../core/access/actor.ts';
import type { CheckpointStep } from '../../../core/workflow/workflow.ts';
import { findDecision, listDecisions } from '../../../host/store/records/decisions.ts';
import { requestCancel } from '../../runs/request-change.ts';
import type { ActiveRun } from '../active-run.ts';
import { driveAndRelease, readRun } from '../ownership.ts';

/** Asks the older runs that wait at a gate to stop, and gives the top runs of their families. */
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
      // A run that has just been answered waits no longer, and must not be stopped halfway through what was approved.
      onlyIf: async (tx) => (await findDecision(tx.db, open.id))?.status === 'open',
    });
    if (isStopping) roots.add(older.root);
  }
  return roots;
}

/** Carries a superseded run through its `finally` steps, unless its own process does. */
export async function finishSuperseded(run: ActiveRun, root: string): Promise<void> {
  await driveAndRelease(run.runtime, root, () => run.drive(root, { onEvent: undefined }));
}
