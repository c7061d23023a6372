import type { Actor } from '../../../core/access/actor.ts';
import type { RequestJob } from '../../../runtime/requests/accept.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { UpgradeResultView } from '../views.ts';
import type { UpgradeRequest } from './upgrade.ts';
import { authoriseUpgrade, requestOutcome, upgradeEach } from './upgrade.ts';

export interface UpgradeTask {
  kind: 'upgrade';
  retry: boolean;
  withDrafts: boolean;
}

/** The job that carries out a request to upgrade. Each workflow's result is added to `done` as it finishes. */
export function upgradeJob(
  runtime: Runtime,
  request: UpgradeRequest,
  by: Actor,
): RequestJob<UpgradeResultView[]> & { done: UpgradeResultView[] } {
  return authorisedUpgradeJob(
    runtime,
    authoriseUpgrade(runtime, request, by),
    { withDrafts: request.workflow !== undefined, ...request },
    by,
  );
}

export function authorisedUpgradeJob(
  runtime: Runtime,
  names: string[],
  request: UpgradeRequest & { withDrafts: boolean },
  by: Actor,
): ReturnType<typeof upgradeJob> {
  const done: UpgradeResultView[] = [];
  const viewOf = (name: string): UpgradeResultView | undefined => done.find(({ workflow }) => workflow === name);
  const task: UpgradeTask = { kind: 'upgrade', retry: request.retry ?? false, withDrafts: request.withDrafts };
  return {
    done,
    work: (signal) => upgradeEach(runtime, names, { ...request, signal, onDone: (view) => done.push(view) }),
    requests: () => names.filter((name) => !viewOf(name)).map((workflow) => ({ workflow, task, by })),
    async outcomeOf({ workflow }) {
      const view = viewOf(workflow);
      return view && requestOutcome(runtime, view);
    },
  };
}
