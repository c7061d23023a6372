import type { Correction } from '../../../core/decisions/answers.ts';
import { contentOf, type Decision } from '../../../core/decisions/decision.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import type { Runtime } from '../../runtime.ts';
import { replaceReviewedFile } from './reviewed-file.ts';
import { removeCorrection, storeCorrection } from './store.ts';

export interface PreparedCorrection {
  correction: Correction;
  /** Puts it into effect, in the transaction of the answer that decides. A step's output needs only that answer. */
  apply(): void;
  /** Removes the copy that was made for the answer, if the answer is not recorded after all. */
  discard(): void;
}

/** Prepares an answer's new text, or the correction that an earlier approver made. */
export async function prepareCorrection(
  runtime: Runtime,
  decision: Decision,
  given: string | Correction,
  masker: Masker,
): Promise<PreparedCorrection> {
  const isNew = typeof given === 'string';
  const correction = isNew ? await storeCorrection(runtime, decision, given, masker) : given;
  const isOfFile = contentOf(decision)[correction.index]?.type === 'file';
  return {
    correction,
    apply: () => void (isOfFile && replaceReviewedFile(runtime, decision, correction, masker)),
    discard: () => void (isNew && removeCorrection(runtime, correction)),
  };
}
