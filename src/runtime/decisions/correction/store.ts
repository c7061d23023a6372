import { rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type Correction, type Editable, editableOf } from '../../../core/decisions/answers.ts';
import { type Content, contentOf, type Decision } from '../../../core/decisions/decision.ts';
import { sha256 } from '../../../core/hash.ts';
import { runStream } from '../../../core/journal/streams.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { attemptBehind, correctedAttempt } from '../../../core/next/consent/corrections.ts';
import { contextAt, type EvaluationSite } from '../../../core/next/context.ts';
import type { Visit } from '../../../core/next/state.ts';
import { STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptResult } from '../../../core/runs/run-events.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import type { TaskStep } from '../../../core/workflow/workflow.ts';
import { CORRECTION_FOLDER, MASKED_FOLDER, OUTPUT_FOLDER } from '../../../host/evidence/evidence.ts';
import { newId } from '../../../host/ids.ts';
import { checkExpectations, describeFailedChecks } from '../../attempt/expectations.ts';
import { type Replayed, replay } from '../../engine/replay.ts';
import type { Runtime } from '../../runtime.ts';
import { hashOf } from '../content.ts';
import { copyOutput } from './copy-output.ts';
import { correctedFile } from './reviewed-file.ts';
import { badCorrection, originalPath } from './text.ts';

/** A correction that is about to be stored in `dir`. */
interface Request extends Pick<Correction, 'dir' | 'original'> {
  decision: Decision;
  editable: Editable;
  text: string;
  masker: Masker;
}

/** Stores a copy of the reviewed content with the new text in it. It is beside the original, so the same steps can see it. */
export async function storeCorrection(
  runtime: Runtime,
  decision: Decision,
  text: string,
  masker: Masker,
): Promise<Correction> {
  const editable = editableOf(decision);
  const item = contentOf(decision)[editable?.index ?? -1];
  const path = originalPath(runtime, decision);
  if (!editable || !item || !path) throw new Error(`${decision.id} has no draft to correct.`);
  const dir = `${item.type === 'step' ? item.dir : dirname(path)}/${newId(CORRECTION_FOLDER)}`;
  const request = { decision, editable, text, masker, dir, original: { hash: item.hash, path } };
  try {
    return await (item.type === 'step' ? correctOutput(runtime, request, item) : correctFile(runtime, request));
  } catch (error) {
    removeCorrection(runtime, request);
    throw error;
  }
}

export function removeCorrection({ evidence }: Runtime, { dir }: Pick<Correction, 'dir'>): void {
  rmSync(evidence.path(dir), { recursive: true, force: true });
}

async function correctFile(
  runtime: Runtime,
  { decision, editable, text, masker, dir, original }: Request,
): Promise<Correction> {
  const real = correctedFile(runtime, decision, editable.index, text, masker);
  const snapshot = { path: `${dir}/${basename(original.path)}`, hash: sha256(text) };
  await runtime.evidence.put(snapshot.path, [text]);
  return { ...editable, dir, hash: sha256(real), snapshot, files: {}, records: {}, original };
}

async function correctOutput(
  runtime: Runtime,
  request: Request,
  item: Content & { type: 'step' },
): Promise<Correction> {
  const { decision, editable, text, masker, dir, original } = request;
  const { file } = editable;
  const replayed = replay(runtime, await runtime.store.events(runStream(decision.run ?? '')), undefined);
  const { visit, attempt } = attemptBehind(replayed.state, item) ?? {};
  if (!visit || !attempt) throw new Error(`${decision.id} reviews output that no attempt made.`);

  const copy = await copyOutput({ evidence: runtime.evidence, attempt, dir, file, text, masker });
  const shown = file === undefined ? STDOUT : `${copy.files[file]?.masked ? MASKED_FOLDER : OUTPUT_FOLDER}/${file}`;
  const snapshot = { path: `${dir}/${shown}`, hash: sha256(text) };
  const correction = { ...editable, ...copy, dir, hash: await hashOf(runtime, { ...item, dir }), snapshot, original };
  const corrected = correctedAttempt(attempt, { ...correction, metrics: {} });
  return { ...correction, metrics: await checkCorrectedOutput(runtime, replayed, visit, corrected, masker) };
}

/** Refuses corrected output that fails a check which the original passed. Returns the step's metrics for it. */
async function checkCorrectedOutput(
  runtime: Runtime,
  { state, evidence }: Replayed,
  visit: Visit<TaskStep>,
  corrected: AttemptRecord,
  masker: Masker,
): Promise<AttemptResult['metrics']> {
  const result = corrected.result as AttemptResult;
  const failedBefore = result.checks.flatMap(({ check, passed }) => (passed ? [] : check));
  // This state was replayed for this check alone, so it can be changed.
  Object.assign(visit.own, { corrected, attempts: [...visit.own.attempts.slice(0, -1), corrected] });
  const context = (site: EvaluationSite) => contextAt(state, evidence, site);
  const { checks, metrics } = await checkExpectations({ runtime, state, context }, visit, result, masker);
  const faults = describeFailedChecks(checks.filter(({ check }) => !failedBefore.includes(check)));
  if (faults === undefined) return metrics;
  throw badCorrection(
    `The corrected text fails the "expect" of "${visit.step.id}". ${masker.text(faults)}`,
    'Nothing was recorded. Change the text, and answer again.',
  );
}
