import type { Actor } from '../../../core/access/actor.ts';
import type { AnswerData } from '../../../core/decisions/answers.ts';
import { contentOf, type Decision, nameOf } from '../../../core/decisions/decision.ts';
import type { DecisionEvent } from '../../../core/decisions/decision-events.ts';
import { CountersignError } from '../../../core/errors.ts';
import type { Masker } from '../../../core/masking/mask.ts';
import { isInside } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import { unmaskedQuestion } from '../../../runtime/decisions/content.ts';
import { prepareCorrection } from '../../../runtime/decisions/correction/prepare.ts';
import { badCorrection, newText } from '../../../runtime/decisions/correction/text.ts';
import { lockDecision, readDecision, recordOn } from '../../../runtime/decisions/record.ts';
import type { Runtime } from '../../../runtime/runtime.ts';

/** An answer with a corrected text. Storing that text takes time, so the answer is given once the run has parked. */
export interface CorrectingAnswer {
  event: Extract<DecisionEvent, AnswerData>;
  text: string;
  by: Actor;
  /** Fails the test with the reason why the answer was refused. */
  refuse(error: CountersignError): void;
}

/** Records the answer under the rules that a person's correction must meet, such as the `expect` of the corrected step. */
export async function recordCorrection(runtime: Runtime, answer: CorrectingAnswer, masker: Masker): Promise<void> {
  const { event, by } = answer;
  const decision = await readDecision(runtime.store, event.decision);
  if (decision.status !== 'open') return;
  try {
    const text = newText(runtime, decision, { option: event.option, text: answer.text }, by, true);
    const prepared = text === undefined ? undefined : await prepareCorrection(runtime, decision, text, masker);
    if (prepared) refuseRealFile(runtime, decision, prepared.correction.index);
    const decided = { ...event, ...(prepared && { correction: prepared.correction }) };
    await runtime.store.write(async (tx) => {
      await recordOn(runtime, tx, await lockDecision(tx, decision.id), by, decided);
      prepared?.apply();
    });
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    answer.refuse(error);
  }
}

/** A reviewed file is corrected in place, and a test may change nothing outside its scratch project. */
function refuseRealFile({ project, evidence }: Runtime, decision: Decision, index: number): void {
  const item = contentOf(unmaskedQuestion(evidence, decision))[index];
  if (item?.type === 'file' && !isInside(project.root, followed(project.expand(nameOf(item)))))
    throw badCorrection(
      `A test cannot change ${nameOf(item)}, since it has no copy of that file.`,
      'Leave out "text".',
    );
}
