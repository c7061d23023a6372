import { refusal } from '../../core/errors.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { whyStillQueued } from '../../runtime/runs/queue.ts';
import type { App } from '../app.ts';

/** Says why a run was not carried on, if it must wait its turn. */
export async function refuseIfQueued(app: App, id: string): Promise<void> {
  const { store } = app;
  const run = await readRun(store, (await readRun(store, id)).root);
  const reason = await whyStillQueued(app, store, run);
  const hint = 'A scheduler takes it up when its turn comes. To wait for that here, resume it with --wait.';
  if (reason) throw refusal('held', `${run.id} cannot go on yet: ${reason}.`, hint);
}

/** A side run goes on only under the feature that judges it. */
export async function refuseUnlessResumable({ store }: App, id: string): Promise<void> {
  const run = await readRun(store, id);
  if (!isEnded(run.status))
    refuseSideRun(
      run,
      `It goes on with the next ${run.purpose} of ${run.workflow}. To end it: countersign cancel ${id}`,
    );
}

export function refuseSideRun({ id, purpose }: RunSummary, hint: string): void {
  if (isSideRun({ purpose }))
    throw refusal('side_run', `${id} is not a run of the workflow itself, but its ${purpose}.`, hint);
}
