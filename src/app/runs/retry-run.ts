import type { Actor } from '../../core/access/actor.ts';
import { refuseStep } from '../../core/access/permissions.ts';
import { refusal } from '../../core/errors.ts';
import { runStream } from '../../core/journal/streams.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { unmask } from '../../host/evidence/masked-events.ts';
import { newId } from '../../host/ids.ts';
import { readSource } from '../../host/project/source.ts';
import { openSnapshot, saveSnapshot, takeSnapshot } from '../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { lockWithWorkflow, readRun, takeOwnershipIn } from '../../runtime/engine/ownership.ts';
import type { Creation } from '../../runtime/runs/create-run.ts';
import { passwordsOf } from '../../runtime/runs/run-secrets.ts';
import { newEvent } from '../../runtime/runtime.ts';
import type { App } from '../app.ts';
import { refuseSideRun } from './refusals.ts';

/**
 * Reopens an ended run at the step where it failed, with its steps' code as it is now. It keeps its YAML:
 * `edited` names the files that have changed since, so that the caller can say so. Unless it is left `queued`, it is
 * claimed as it reopens, so that no worker takes it up before the caller.
 */
export async function retryRun(
  app: App,
  id: string,
  by: Actor,
  { queued }: Pick<Creation, 'queued'> = {},
): Promise<{ edited: string[] }> {
  const { store, evidence, project } = app;
  // A retry accepts changed code, which a step could have changed itself.
  refuseStep(by, `retry ${id}`);
  const run = await readRun(store, id);
  refuseUnlessRetryable(run);
  const history = await historyOf(store, id);
  const snapshot = openSnapshot(app, history.definition);
  const definitions = [...snapshot.values()];
  if (history.visits.size > 0) for (const feature of app.features) await feature.checkRetry?.(app, id, definitions);
  const saved = await saveSnapshot(
    evidence,
    `${id}/${newId('definition')}.json`,
    await takeSnapshot(project, definitions),
    passwordsOf(snapshot, unmask(evidence, history.created)),
  );
  const definition = { ...saved, renames: history.definition.renames };
  const owner = queued ? undefined : await app.owners.self();
  await store.write(async (tx) => {
    await lockWithWorkflow(tx, run);
    refuseUnlessRetryable(await readRun(tx, id));
    await tx.append(runStream(id), [newEvent(app, by, { type: 'run.retried', definition })]);
    if (owner) await takeOwnershipIn(app, tx, id, owner);
  });
  const edited = definitions.filter(({ file, yaml }) => {
    const source = readSource(project, project.expand(file));
    return 'text' in source && source.text !== yaml;
  });
  return { edited: edited.map(({ file }) => file) };
}

function refuseUnlessRetryable(run: RunSummary): void {
  const { id, status, root, workflow, purpose } = run;
  refuseSideRun(run, `Its verdict stands. The next ${purpose} of ${workflow} is a run of its own.`);
  if (root !== id)
    throw refusal('child_run', `${id} is a child run.`, `Retry the run that started it: countersign retry ${root}`);
  if (status === 'succeeded')
    throw refusal(
      'succeeded',
      `${id} succeeded, so it has nothing to retry.`,
      `Start another: countersign run ${workflow}`,
    );
  if (!isEnded(status))
    throw refusal('not_ended', `${id} is ${status}, not ended.`, `Continue it: countersign resume ${id}`);
}
