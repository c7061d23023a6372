import { messageOf } from '../../../core/errors.ts';
import { runOf } from '../../../core/journal/streams.ts';
import { isSideRun } from '../../../core/runs/purpose.ts';
import { explainHostError } from '../../../host/explain-error.ts';
import type { Projection } from '../../../host/store/projection.ts';
import { clearDue, setDue } from '../../../host/store/records/due.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { filesMentioningAfter } from './workflow-texts.ts';

/**
 * Notes each end of a top-level run in the transaction that records it, so that its followers start even if that
 * process then dies. A retried run ends again, so the subject has the place of the event as well as the run's id.
 */
export const ENDED_RUNS: Projection = {
  async apply(db, { stream, events, before }) {
    const index = events.findIndex(({ type }) => type === 'run.finished');
    const ended = events[index];
    const run = ended && (await findRun(db, runOf(stream) ?? ''));
    if (run && run.parent === null && !isSideRun(run))
      await setDue(db, { kind: 'after', subject: `${run.id} ${before + index + 1}`, at: ended.at });
  },
};

/** Offers each ended run to the workflows that follow it. Returns whether there was any. */
export async function followEndedRuns(runtime: Runtime): Promise<boolean> {
  const { store, project } = runtime;
  const due = await store.db.selectFrom('due').select('subject').where('kind', '=', 'after').orderBy('at').execute();
  if (due.length === 0) return false;
  const candidates = filesMentioningAfter(project);
  for (const { subject } of due) {
    const [run = '', seq] = subject.split(' ');
    if (candidates.size > 0) await (await import('./offer-run.ts')).offerRun(runtime, run, Number(seq), candidates);
    await store.write(({ db }) => clearDue(db, 'after', subject));
  }
  return true;
}

/** For a command, which this must not fail. Whatever was not done stays due. */
export async function tryToFollowEndedRuns(runtime: Runtime): Promise<void> {
  await followEndedRuns(runtime).catch((error) => {
    if (!explainHostError(error)) runtime.warn(`The workflows that follow a run were not started: ${messageOf(error)}`);
  });
}

declare module '../../../host/store/tables.ts' {
  interface DueKinds {
    after: true;
  }
}
