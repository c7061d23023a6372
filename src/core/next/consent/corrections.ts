import type { Correction, Editable } from '../../decisions/answers.ts';
import type { Content, Decision } from '../../decisions/decision.ts';
import { StepError } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { STDOUT } from '../../runs/evidence.ts';
import type { AttemptRecord } from '../../runs/run-history.ts';
import { list } from '../../text/words.ts';
import { isTask } from '../../workflow/step-kinds.ts';
import type { CheckpointStep, TaskStep } from '../../workflow/workflow.ts';
import type { RunState, Visit } from '../state.ts';
import { outputOf } from '../state.ts';

/** Finds a gate's editable text in its content. */
export function editableIn(state: RunState, { editable }: CheckpointStep, content: Content[]): Editable | undefined {
  if (!editable) return undefined;
  if ('reviewedFile' in editable) {
    const file = content.filter(({ type }) => type === 'file')[editable.reviewedFile];
    return file?.snapshot && { index: content.indexOf(file) };
  }
  const index = content.findIndex((item) => item.type === 'step' && item.step === editable.step);
  const item = content[index];
  const result = item && attemptBehind(state, item)?.attempt.result;
  if (!result || result.incomplete) return undefined;
  const { step, file } = editable;
  if (file !== undefined && !Object.hasOwn(result.files, file))
    throw new StepError(
      `The step "${step}" wrote no file "${file}" to correct (it wrote ${list(Object.keys(result.files)) || 'none'}).`,
    );
  const { bytes = 0 } = (file === undefined ? result.records[STDOUT] : result.files[file]) ?? {};
  return bytes > LIMITS.correctionBytes ? undefined : { index, ...(file !== undefined && { file }) };
}

/** Makes the corrected copy that a decision approved the output of the step that wrote the draft. */
export function applyCorrection(state: RunState, { answer, content }: Decision<'checkpoint'>): void {
  const item = answer?.correction && content[answer.correction.index];
  const behind = item && attemptBehind(state, item);
  if (answer?.correction && behind) behind.visit.own.corrected = correctedAttempt(behind.attempt, answer.correction);
}

/** An attempt as if it had made the corrected output. */
export function correctedAttempt(attempt: AttemptRecord, correction: Correction): AttemptRecord {
  const { dir, files, records, stdoutCuts, metrics } = correction;
  const result = attempt.result && {
    ...attempt.result,
    files,
    records,
    stdoutCuts,
    metrics: metrics ?? attempt.result.metrics,
  };
  return { ...attempt, dir, result };
}

/** The visit and the attempt that made some reviewed output. */
export function attemptBehind(
  { visits }: RunState,
  item: Content,
): { visit: Visit<TaskStep>; attempt: AttemptRecord } | undefined {
  const visit = item.type === 'step' ? visits.get(item.visit ?? '') : undefined;
  if (!isTask(visit)) return undefined;
  const attempt = outputOf(visit);
  return attempt && { visit, attempt };
}
