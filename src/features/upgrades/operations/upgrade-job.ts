import type { Actor } from '../../../core/access/actor.ts';
import type { RequestJob } from '../../../runtime/requests/accept.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { ClimbView } from '../views.ts';
import type { UpgradeRequest } from './upgrade.ts';
import { mayUpgrade, outcomeOfClimb, upgradeEach } from './upgrade.ts';

export interface UpgradeTask {
  kind: 'upgrade';
  retry: boolean;
  withDrafts: boolean;
}

/** `done` gathers the workflows as each one ends. */
export function upgradeJob(
  runtime: Runtime,
  request: UpgradeRequest,
  by: Actor,
): RequestJob<ClimbView[]> & { done: ClimbView[] } {
  return climbJob(
    runtime,
    mayUpgrade(runtime, request, by),
    { withDrafts: request.workflow !== undefined, ...request },
    by,
  );
}

export function climbJob(
  runtime: Runtime,
  names: string[],
  request: UpgradeRequest & { withDrafts: boolean },
  by: Actor,
): ReturnType<typeof upgradeJob> {
  const done: ClimbView[] = [];
  const viewOf = (name: string): ClimbView | undefined => done.find(({ workflow }) => workflow === name);
  const task: UpgradeTask = { kind: 'upgrade', retry: request.retry ?? false, withDrafts: request.withDrafts };
  return {
    done,
    work: (signal) => upgradeEach(runtime, names, { ...request, signal, onDone: (view) => done.push(view) }),
    requests: () => names.filter((name) => !viewOf(name)).map((workflow) => ({ workflow, task, by })),
    async outcomeOf({ workflow }) {
      const view = viewOf(workflow);
      return view && outcomeOfClimb(runtime, view);
    },
  };
}
