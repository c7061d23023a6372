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
import { withStanding } from '../runner/block.ts';
import { blankAttempt, type Climber, Interrupted } from '../runner/context.ts';
import { findStanding } from '../store.ts';
import { copyingState } from './staged-state.ts';
import { type AttemptSubject, asJson, newSubject, stageOf, subjectOf } from './subject.ts';

/** How soon to look again at a turn that waits for someone, and not for a time. */
const LOOK_AGAIN_MS = 60_000;

type Start = Pick<AttemptSubject['attempt'], 'contract' | 'earlier'>;

/** Stages a copy, and records a run of the rung's steps in it. */
export async function startAttempt(climber: Climber, rung: Rung, id: string, start: Start): Promise<void> {
  const { runtime, workflow, folder, manifest, trigger, isDryRun } = climber;
  const subject = newSubject(climber, rung, id);
  const scope = scopeFor(climber, rung);
  const stage = stageOf(runtime.project, workflow, subject);
  const original = await stage.fill(folder, scope);
  const state = await copyingState(climber, [rung], (stateDir) => stage.state.fill(stateDir));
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

/** Runs an attempt's steps to their end, or gives the time to come back at if they are parked. */
export async function runSteps({ runtime, signal, onEvent }: Climber, id: string): Promise<number | undefined> {
  for (; ; await delay(WATCH_MS)) {
    const result = await driveSideRun(runtime, id, { signal, onEvent });
    if (signal?.aborted) throw new Interrupted();
    if (result === 'ended') return undefined;
    if (result === 'interrupted') throw diskFull();
    if (result === 'waiting') return (await nextWakeTime(runtime, id)) ?? runtime.clock.now() + LOOK_AGAIN_MS;
  }
}

/** Whether an attempt that an earlier climb left can go on. */
export async function canGoOn(climber: Climber, id: string, rung: Rung, contract: string): Promise<boolean> {
  const { runtime, workflow } = climber;
  const events = await runtime.store.events(runStream(id));
  if (events.length === 0) return false;
  const history = new RunHistory(events);
  const subject = subjectOf<AttemptSubject>(history.created);
  // A process that had begun to end it may have died before it recorded that.
  const isGivenUp = events.some(({ type, actor }) => type === 'run.cancel_requested' && actor.kind === 'engine');
  if (isGivenUp || wasCutOff(history) || subject.hash !== rung.hash || subject.attempt.contract !== contract)
    return false;
  const stage = stageOf(runtime.project, workflow, subject);
  return statOf(stage.work) !== undefined && (subject.attempt.state === null || statOf(stage.state.work) !== undefined);
}

/** What a recorded attempt is about. */
export async function readSubject({ store }: Runtime, id: string): Promise<AttemptSubject | undefined> {
  const [created] = await store.events(runStream(id));
  return created?.type === 'run.created' ? subjectOf<AttemptSubject>(created) : undefined;
}

/** Gives up an attempt that an earlier climb left unjudged. */
export async function dropAttempt(
  climber: Pick<Climber, 'runtime' | 'workflow' | 'trigger'>,
  id: string,
): Promise<void> {
  const { runtime, workflow } = climber;
  const reason = 'It was cut off, or its copy was out of date.';
  await stopSideRun(runtime, id, reason);
  const rung = (await readSubject(runtime, id)) ?? { from: '', to: '' };
  const attempt = { ...blankAttempt(climber, rung, id), result: 'deferred', reason } as const;
  await withStanding(climber, (_, append) => append({ type: 'upgrade.finished', ...attempt }));
  await stageOf(runtime.project, workflow, { stage: id }).remove();
}

/** Gives up the attempt of a run that was cut off, if it is still the workflow's. The next trigger starts the rung afresh. */
export async function dropCutOffAttempt(runtime: Runtime, { id, workflow }: RunSummary): Promise<void> {
  if ((await findStanding(runtime.store.db, workflow)).attempt === id)
    await dropAttempt({ runtime, workflow, trigger: null }, id);
}
