import type { Actor } from '../../../core/access/actor.ts';
import { CountersignError } from '../../../core/errors.ts';
import type { Task } from '../../../core/journal/accepted-request.ts';
import { statOf } from '../../../host/files/files.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import { pendingRequests } from '../../../host/store/records/requests.ts';
import type { Preflight } from '../../../runtime/feature/preflight.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Repair, RepairTask } from '../model/repair.ts';
import { findRepair } from '../store/repairs.ts';
/** Before a run begins, puts live the repairs that were approved, and undoes those that were rolled back. */
export const REPAIR_PREFLIGHT: Preflight = {
  async isNeeded(runtime, _events, snapshot) {
    for (const workflow of snapshot.keys())
      if ((await hasAnsweredRepair(runtime, workflow)) || (await pendingRollBacks(runtime, workflow)).length > 0)
        return true;
    return false;
  },

  begin: async (runtime, _events, { signal }) => ({
    async prepare({ workflow: { name } }) {
      const { rollBack, settleRepairs } = await import('./apply.ts');
      const owed = await pendingRollBacks(runtime, name);
      for (const { repair, by } of owed)
        await rollBack(runtime, (await findRepair(runtime.store.db, repair)) as Repair, by, signal).catch((error) => {
          // A roll-back that is refused stays pending, and a worker reports the refusal.
          if (!(error instanceof CountersignError) || error.kind !== 'refused') throw error;
        });
      const isRepaired = await settleRepairs(runtime, name, signal);
      return { hasChanged: isRepaired || owed.length > 0 };
    },
  }),
};

/** An answer applies a repair at once, unless a run was at work in the folder or the answering process died. */
async function hasAnsweredRepair({ project, store }: Runtime, workflow: string): Promise<boolean> {
  if (!statOf(project.stagingDir)) return false;
  const { stagesOf } = await import('../../../host/staging/stage.ts');
  for (const id of stagesOf(project, workflow, 'repair')) {
    const repair = await findRepair(store.db, id);
    const decision = repair?.status === 'proposed' ? await findDecision(store.db, repair.decision ?? '') : undefined;
    if (decision && decision.status !== 'open') return true;
  }
  return false;
}

/** The roll-backs that were accepted while a run worked in the folder. The next run must not start on the repaired code. */
async function pendingRollBacks(
  { project, store }: Runtime,
  workflow: string,
): Promise<{ repair: string; by: Actor }[]> {
  const requests = statOf(project.stagingDir) ? await pendingRequests(store, workflow) : [];
  return requests.flatMap(({ task, by }) => (isRollBack(task) ? { repair: task.repair, by } : []));
}

function isRollBack(task: Task): task is Extract<RepairTask, { kind: 'roll_back' }> {
  return task.kind === 'roll_back';
}
