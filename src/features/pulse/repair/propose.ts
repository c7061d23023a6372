import type { Actor } from '../../../core/access/actor.ts';
import { StepError } from '../../../core/errors.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import type { CopyScope } from '../../../core/staging/copy-scope.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { newId } from '../../../host/ids.ts';
import { faultOf, whyNotPromotable } from '../../../host/staging/faults.ts';
import { sweepStages } from '../../../host/staging/stage.ts';
import { changesBetween } from '../../../host/staging/tree.ts';
import { historyOf } from '../../../host/store/journal/history.ts';
import { whyRefused } from '../../../runtime/confinement/has-sandbox.ts';
import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import { driveSideRun, nextWakeTime, startSideRun, wasCutOff } from '../../../runtime/purposes/side-run.ts';
import { lastReply, maskerFor, saveDiff } from '../../../runtime/purposes/staged-work.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import type { Repair, RepairFacts } from '../model/repair.ts';
import { readFinding } from '../store/record-findings.ts';
import { findRepair, listRepairs } from '../store/repairs.ts';
import { stageOf, subjectOf, type TurnSubject } from './agent/subject.ts';
import { questionFor } from './question.ts';
import { failRepair, moveRepair } from './record.ts';
import { isSameRequest, REPLACED } from './replace.ts';
import type { Target } from './target.ts';
import { candidateIn } from './trial/candidate.ts';
import { tryCandidate } from './trial/trial.ts';

export interface RepairOptions extends Pick<DriveOptions, 'signal' | 'onEvent'> {
  agent: string;
  note: string | null;
  by: Actor;
}

/**
 * Has an agent mend a step in a copy, tries the result, and puts it to a person. Nothing in the real folder changes.
 * The caller holds the workflow's lock for repairs. Gives the repair's id.
 */
export async function propose(target: Target, options: RepairOptions): Promise<string> {
  const refusal = whyRefused(target.runtime, 'agent');
  if (refusal) throw new StepError(refusal);
  const repair = (await findResumable(target, options)) ?? (await start(target, options));
  await carryOnRepair(target, repair, options);
  return repair.id;
}

/** Drives a repair until it is proposed, fails or parks. The caller holds the workflow's lock for repairs. */
export async function carryOnRepair(target: Target, repair: Repair, options: DriveOptions): Promise<void> {
  const { runtime } = target;
  const facts: Partial<RepairFacts> = { reason: null };
  try {
    const result = await driveSideRun(runtime, repair.id, options);
    if (result === 'ended') await examine(target, repair, options, facts);
    else if (result === 'waiting')
      await moveRepair(runtime, repair, 'working', { reason: await whyParked(runtime, repair) });
    else throw new StepError('It was interrupted.');
  } catch (error) {
    await failRepair(runtime, repair, faultOf(error), facts);
  }
}

/**
 * Returns the parked repair that matches the request, if any, and fails those that cannot continue. The caller has the
 * lock, so a repair that is still `working` is either parked or lost its process.
 */
async function findResumable(
  { runtime, finding }: Target,
  { agent, note }: RepairOptions,
): Promise<Repair | undefined> {
  const { project, store } = runtime;
  const repairs = await listRepairs(store.db, finding.workflow);
  const unended = repairs.filter(({ status }) => status === 'working' || status === 'proposed');
  const inUse = unended.map(({ id }) => id);
  await sweepStages(project, finding.workflow, 'repair', inUse);
  let found: Repair | undefined;
  for (const repair of unended.filter(({ status }) => status === 'working')) {
    const history = await historyOf(store, repair.id);
    const isPruned = history.definitions.length === 0;
    if (isPruned || wasCutOff(history) || history.conclusion?.status === 'cancelled') {
      await failRepair(runtime, repair, 'It was cut off.');
    } else if (repair.finding === finding.id) {
      if (await isSameRequest(runtime, repair, { agent, note })) found = repair;
      else await failRepair(runtime, repair, REPLACED);
    }
  }
  return found;
}

async function whyParked(runtime: Runtime, { id }: Repair): Promise<string> {
  const until = await nextWakeTime(runtime, id);
  const wait = until === undefined ? 'cannot take the turn yet' : `is at a usage limit until ${isoTime(until)}`;
  return `Its agent ${wait}. A worker then goes on in the same copy. Without one, ask again.`;
}

function scopeOf({ code }: Target): CopyScope {
  return { only: [], include: code, context: [] };
}

async function start(target: Target, { agent, note, by }: RepairOptions): Promise<Repair> {
  const { runtime, finding, folder, manifest, step, sample } = target;
  const { workflow } = finding;
  const id = newId('r');
  const original = await stageOf(runtime.project, workflow, id).fill(folder, scopeOf(target));
  const subject: TurnSubject = { finding: finding.id, original, scene: sample.run, note };
  const started = { type: 'repair.started', id, workflow, finding: finding.id, step: step.address, agent } as const;
  await startSideRun(runtime, {
    id,
    workflow,
    purpose: 'repair',
    subject,
    file: runtime.project.shorten(`${folder}/${manifest}`),
    yaml: JSON.stringify({ steps: [{ id: 'mend', agent, prompt: `Repair ${finding.id}.` }] }),
    texts: {},
    alongside: async (tx) => void (await tx.append(workflowStream(workflow), [newEvent(runtime, by, started)])),
  });
  return (await findRepair(runtime.store.db, id)) as Repair;
}

/** Fills in `facts` as it learns them, and throws a `StepError` at the first reason not to propose the work. */
async function examine(
  target: Target,
  repair: Repair,
  { signal, onEvent }: DriveOptions,
  facts: Partial<RepairFacts>,
): Promise<void> {
  const { runtime, folder } = target;
  const stage = stageOf(runtime.project, repair.workflow, repair.id);
  const history = await historyOf(runtime.store, repair.id);
  const masker = maskerFor(runtime, history);
  facts.summary = masker.text(lastReply(runtime, history)) || null;
  if (history.conclusion?.status !== 'succeeded')
    throw new StepError(`${[...history.visits.values()][0]?.error ?? history.conclusion?.error}`);

  const original = await stage.reopen(subjectOf<TurnSubject>(history.created).original);
  const work = await stage.result();
  const show = async (changes: RepairFacts['changes']): Promise<void> => {
    facts.changes = changes;
    facts.diff = await saveDiff(runtime, repair.id, { changes, before: original.dir, after: work.dir }, masker);
  };
  const candidate = await candidateIn(target, original, work).catch(async (error) => {
    await show(changesBetween(original.tree, work.tree));
    throw error;
  });
  await show(candidate.changes);
  const unfit = whyNotPromotable(candidate.changes, folder, scopeOf(target));
  if (unfit) throw new StepError(unfit);

  const { trial, attempt } = await tryCandidate(target, candidate, stage, { shownTo: 'person', signal, onEvent });
  facts.trial = JSON.parse(
    JSON.stringify(trial, (_, value) => (typeof value === 'string' ? masker.text(value) : value)),
  );
  if (trial.result === 'failed') throw new StepError(masker.text(`The step fails with this change. ${trial.reason}`));
  if ((await readFinding(runtime.store, repair.finding)).status === 'dismissed')
    throw new StepError(`${repair.finding} was dismissed meanwhile.`);
  const question = await questionFor(target, { ...repair, ...facts }, attempt, masker);
  await moveRepair(
    runtime,
    repair,
    'proposed',
    { ...facts, decision: question.id },
    { type: 'decision.opened', question },
  );
}
