import { messageOf } from '../../../core/errors.ts';
import { ORDINARY_RUN } from '../../../core/runs/purpose.ts';
import { listRuns } from '../../../host/store/records/runs.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { validSettings } from '../../../runtime/settings.ts';

/** Calls the agent reviewers that a run or its children have made due. A reviewer's failure never fails the run. */
export async function consultReviewers(runtime: Runtime, root: string, signal: AbortSignal | undefined): Promise<void> {
  const settings = validSettings(runtime)?.pulse;
  if (!settings) return;
  const { consult } = await import('./consult.ts');
  const runs = (await listRuns(runtime.store.db, { root, purpose: ORDINARY_RUN })).filter(
    ({ status }) => status !== 'blocked',
  );
  for (const workflow of new Set(runs.map((run) => run.workflow))) {
    await consult(runtime, workflow, settings, signal).catch((error) =>
      runtime.warn(`The reviewers of ${workflow} could not be called: ${messageOf(error)}`),
    );
  }
}
