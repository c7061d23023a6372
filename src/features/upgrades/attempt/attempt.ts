import { setTimeout as delay } from 'node:timers/promises';
import { ENGINE } from '../../../core/access/actor.ts';
import { runStream, workflowStream } from '../../../core/journal/streams.ts';
import { RunHistory } from '../../../core/runs/run-history.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import { diskFull } from '../../../host/disk/disk.ts';
import { statOf } from '../../../host/files/files.ts';
import type { Writer } from '../../../host/store/store.ts';
import { WATCH_MS } from '../../../runtime/engine/active-run.ts';
import {
  driveSideRun,
  nextWakeTime,
  startSideRun,
  stopSideRun,
  wasCutOff,
} from '../../../runtime/purposes/side-run.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { scopeFor } from '../contract/workflow-file.ts';
import type { Rung } from '../model/rung.ts';
import { withUpgradeState } from '../runner/block.ts';
import { blankAttempt, Interrupted, type UpgradeContext } from '../runner/context.ts';
import { findUpgradeState } from '../store.ts';
import { copyStateIfUseful } from './staged-state.ts';
import { type AttemptSubject, asJson, newSubject, stageOf, subjectOf } from './subject.ts';

/** How soon to check a parked turn again, if it waits for a caller and so has no wake-up time. */
const RECHECK_MS = 60_000;

type Start = Pick<AttemptSubject['attempt'], 'contract' | 'earlier'>;

/** Copies the workflow to a staging folder, and records a run of the rung's steps in that copy. */
export async function startAttempt(context: UpgradeContext, rung: Rung, id: string, start: Start): Promise<void> {
  const { runtime, workflow, folder, manifest, trigger, isDryRun } = context;
  const subject = newSubject(context, rung, id);
  const scope = scopeFor(context, rung);
  const stage = stageOf(runtime.project, workflow, subject);
  const original = await stage.fill(folder, scope);
  const state = await copyStateIfUseful(context, [rung], (stateDir) => stage.state.fill(stateDir));
  const started = { type: 'upgrade.started', workflow, attempt: id } as const;
  const alongside = async (tx: Writer): Promise<void> => {
    if (!isDryRun) await tx.append(workflowStream(workflow), [newEvent(runtime, ENGINE, started)]);
  };
  await startSideRun(runtime, {
    id,
    workflow,
    purpose: 'upgrade',
    subject: asJson({
      ...subject,
      attempt: { ...start, scope, original, state, manifest, isByCommand: trigger === null },
    }),
    file: rung.file,
    ...rung.steps,
    alongside,
  });
}

/** Runs an attempt's steps. Returns undefined once they have ended or, if they are parked, the time to try again. */
export async function runSteps({ runtime, signal, onEvent }: UpgradeContext, id: string): Promise<number | undefined> {
  for (; ; await delay(WATCH_MS)) {
    const result = await driveSideRun(runtime, id, { signal, onEvent });
    if (signal?.aborted) throw new Interrupted();
    if (result === 'ended') return undefined;
    if (result === 'interrupted') throw diskFull();
    if (result === 'waiting') return (await nextWakeTime(runtime, id)) ?? runtime.clock.now() + RECHECK_MS;
  }
}

/** Whether an unfinished attempt can be resumed: its rung and contract are unchanged, and its copy still exists. */
export async function canResume(context: UpgradeContext, id: string, rung: Rung, contract: string): Promise<boolean> {
  const { runtime, workflow } = context;
  const events = await runtime.store.events(runStream(id));
  if (events.length === 0) return false;
  const history = new RunHistory(events);
  const subject = subjectOf<AttemptSubject>(history.created);
  // A process may have asked to cancel the attempt, and then died before it recorded the attempt's result.
  const isGivenUp = events.some(({ type, actor }) => type === 'run.cancel_requested' && actor.kind === 'engine');
  if (isGivenUp || wasCutOff(history) || subject.hash !== rung.hash || subject.attempt.contract !== contract)
    return false;
  const stage = stageOf(runtime.project, workflow, subject);
  return statOf(stage.work) !== undefined && (subject.attempt.state === null || statOf(stage.state.work) !== undefined);
}

export async function readSubject({ store }: Runtime, id: string): Promise<AttemptSubject | undefined> {
  const [created] = await store.events(runStream(id));
  return created?.type === 'run.created' ? subjectOf<AttemptSubject>(created) : undefined;
}

/** Stops an unfinished attempt, records it as deferred, and removes its copy. */
export async function abandonAttempt(
  context: Pick<UpgradeContext, 'runtime' | 'workflow' | 'trigger'>,
  id: string,
): Promise<void> {
  const { runtime, workflow } = context;
  const reason = 'It was cut off, or its copy was out of date.';
  await stopSideRun(runtime, id, reason);
  const rung = (await readSubject(runtime, id)) ?? { from: '', to: '' };
  const attempt = { ...blankAttempt(context, rung, id), result: 'deferred', reason } as const;
  await withUpgradeState(context, (_, append) => append({ type: 'upgrade.finished', ...attempt }));
  await stageOf(runtime.project, workflow, { stage: id }).remove();
}

/**
 * Abandons the attempt of a run that was cut off, if it is still the workflow's current attempt. The next trigger
 * starts the rung again.
 */
export async function abandonCutOffAttempt(runtime: Runtime, { id, workflow }: RunSummary): Promise<void> {
  if ((await findUpgradeState(runtime.store.db, workflow)).attempt === id)
    await abandonAttempt({ runtime, workflow, trigger: null }, id);
}
