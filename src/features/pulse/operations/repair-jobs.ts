import type { App } from '../../../app/app.ts';
import type { Actor } from '../../../core/access/actor.ts';
import type { Outcome, Request } from '../../../core/journal/accepted-request.ts';
import type { Job } from '../../../runtime/requests/accept.ts';
import { mayUpgrade, outcomeOfClimb, type UpgradeRequest, upgradeEach } from '../../upgrades/operations/upgrade.ts';
import type { ClimbView } from '../../upgrades/views.ts';
import { readFinding } from '../store/record-findings.ts';
import type { RepairView } from '../views/repair-view.ts';
import { liveRepair, type RepairRequest, repair, undoRepair } from './repair.ts';

/** `done` gathers the workflows as each one ends. */
export function upgradeJob(app: App, request: UpgradeRequest, by: Actor): Job<ClimbView[]> & { done: ClimbView[] } {
  return climbJob(app, mayUpgrade(app, request, by), { withDrafts: request.workflow !== undefined, ...request }, by);
}

export async function repairJob(app: App, request: RepairRequest, by: Actor): Promise<Job<RepairView>> {
  const { finding, agent = null, note = null } = request;
  const { workflow } = await readFinding(app.store, finding);
  return repairOrRollBack(app, { workflow, task: { kind: 'repair', finding, agent, note }, by });
}

export async function rollBackJob(app: App, finding: string, by: Actor): Promise<Job<RepairView>> {
  const { id, workflow } = await liveRepair(app, finding, by);
  return repairOrRollBack(app, { workflow, task: { kind: 'roll_back', finding, repair: id }, by });
}

/** The job that carries out a request which has been allowed already. */
export function jobFor(app: App, request: Request): Job<unknown> {
  const { workflow, task, by } = request;
  return task.kind === 'upgrade'
    ? climbJob(app, [workflow], { workflow, ...task }, by)
    : repairOrRollBack(app, { ...request, task });
}

function climbJob(
  app: App,
  names: string[],
  request: UpgradeRequest & { withDrafts: boolean },
  by: Actor,
): ReturnType<typeof upgradeJob> {
  const done: ClimbView[] = [];
  const viewOf = (name: string): ClimbView | undefined => done.find(({ workflow }) => workflow === name);
  const task = { kind: 'upgrade', retry: request.retry ?? false, withDrafts: request.withDrafts } as const;
  return {
    done,
    work: (signal) => upgradeEach(app, names, { ...request, signal, onDone: (view) => done.push(view) }),
    requests: () => names.filter((name) => !viewOf(name)).map((workflow) => ({ workflow, task, by })),
    async outcomeOf({ workflow }) {
      const view = viewOf(workflow);
      return view && outcomeOfClimb(app, view);
    },
  };
}

function repairOrRollBack(app: App, request: Request & { task: { kind: 'repair' | 'roll_back' } }): Job<RepairView> {
  const { task, by } = request;
  let outcome: Outcome | undefined;
  return {
    async work(signal) {
      const view = await (task.kind === 'repair'
        ? repair(
            app,
            { finding: task.finding, agent: task.agent ?? undefined, note: task.note ?? undefined, signal },
            by,
          )
        : undoRepair(app, task.repair, by, signal));
      outcome = view.status === 'failed' ? { kind: 'failed', reason: `${view.reason}` } : { kind: 'done' };
      return view;
    },
    requests: () => [request],
    outcomeOf: async () => outcome,
  };
}
