import type { App } from '../../../app/app.ts';
import { messageOf } from '../../../core/errors.ts';
import { listRuns } from '../../../host/store/records/runs.ts';
import { validSettings } from '../../../runtime/settings.ts';

/** Calls the agent reviewers that a run's family has made due. Their trouble is never the run's. */
export async function consultReviewers(app: App, root: string, signal: AbortSignal | undefined): Promise<void> {
  const settings = validSettings(app)?.pulse;
  if (!settings) return;
  const { consult } = await import('./consult.ts');
  const runs = (await listRuns(app.store.db, { root, purpose: 'workflow' })).filter(
    ({ status }) => status !== 'blocked',
  );
  for (const workflow of new Set(runs.map((run) => run.workflow))) {
    await consult(app, workflow, settings, signal).catch((error) =>
      app.warn(`The reviewers of ${workflow} could not be called: ${messageOf(error)}`),
    );
  }
}
