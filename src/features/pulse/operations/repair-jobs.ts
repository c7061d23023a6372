import type { Actor } from '../../../core/access/actor.ts';
import type { Outcome, Request } from '../../../core/journal/accepted-request.ts';
import type { RequestJob } from '../../../runtime/requests/accept.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { RepairTask } from '../model/repair.ts';
import { readFinding } from '../store/record-findings.ts';
import type { RepairView } from '../views/repair-view.ts';
import { liveRepair, type RepairRequest, repair, undoRepair } from './repair.ts';

export async function repairJob(runtime: Runtime, request: RepairRequest, by: Actor): Promise<RequestJob<RepairView>> {
  const { finding, agent = null, note = null } = request;
  const { workflow } = await readFinding(runtime.store, finding);
  return repairOrRollBack(runtime, { workflow, task: { kind: 'repair', finding, agent, note }, by });
}

export async function rollBackJob(runtime: Runtime, finding: string, by: Actor): Promise<RequestJob<RepairView>> {
  const { id, workflow } = await liveRepair(runtime, finding, by);
  return repairOrRollBack(runtime, { workflow, task: { kind: 'roll_back', finding, repair: id }, by });
}

/** The job for a request that has been allowed. */
export function repairOrRollBack(runtime: Runtime, request: Request<RepairTask>): RequestJob<RepairView> {
  const { task, by } = request;
  let outcome: Outcome | undefined;
  return {
    async work(signal) {
      const view = await (task.kind === 'repair'
        ? repair(
            runtime,
            { finding: task.finding, agent: task.agent ?? undefined, note: task.note ?? undefined, signal },
            by,
          )
        : undoRepair(runtime, task.repair, by, signal));
      outcome = view.status === 'failed' ? { kind: 'failed', reason: `${view.reason}` } : { kind: 'done' };
      return view;
    },
    requests: () => [request],
    outcomeOf: async () => outcome,
  };
}
