import type { Viewer } from '../../core/access/actor.ts';
import type { Reply } from '../../core/decisions/answer-rules.ts';
import { hasSeenLatest } from '../../core/decisions/answer-rules.ts';
import { needsSignature, termsOf } from '../../core/decisions/answer-terms.ts';
import type { AnswerData } from '../../core/decisions/answers.ts';
import { fieldsOf, firstApproval } from '../../core/decisions/answers.ts';
import { answersDiffer, approvalRulesOf, decides, isAccepting } from '../../core/decisions/approvers.ts';
import type { Decision } from '../../core/decisions/decision.ts';
import type { DecisionEvent } from '../../core/decisions/decision-events.ts';
import { describeValue } from '../../core/decisions/form/choices.ts';
import { defaultsOf } from '../../core/decisions/form/field.ts';
import { resolveValues, unmaskValues } from '../../core/decisions/form/values.ts';
import type { JsonObject } from '../../core/json/json.ts';
import { canonicalJson } from '../../core/json/json.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { truncate } from '../../core/text/words.ts';
import { maskForJournal, unmask } from '../../host/evidence/masked-events.ts';
import { openSnapshot } from '../../host/project/workflows/snapshot.ts';
import { historyOf } from '../../host/store/journal/history.ts';
import { placeComments } from '../review/place-comments.ts';
import { runSecrets } from '../runs/run-secrets.ts';
import type { Runtime } from '../runtime.ts';
import { unmaskedQuestion } from './content.ts';
import type { PreparedCorrection } from './correction/prepare.ts';
import { newText } from './correction/text.ts';
import { waitingRun } from './record.ts';
import { proofOf } from './signed-answer.ts';

interface PreparedAnswer extends Pick<PreparedCorrection, 'apply' | 'discard'> {
  event: Extract<DecisionEvent, AnswerData>;
}

/**
 * Builds the event for a reply. It checks the values, stores a correction and masks secrets, all of which use files and
 * so cannot be done inside the answer's transaction.
 */
export async function prepareAnswer(
  runtime: Runtime,
  decision: Decision,
  reply: Reply,
  viewer: Viewer,
): Promise<PreparedAnswer> {
  const { option } = reply;
  const isInformed = hasSeenLatest(decision, viewer);
  const inputs = valuesFor(runtime, decision, reply, isInformed);
  const text = newText(runtime, decision, reply, viewer, isInformed);
  const comments = placeComments(runtime.evidence, decision, reply.comments);
  const proof = needsSignature(decision)
    ? await proofOf(runtime, decision, termsOf(decision, { ...reply, by: viewer.name, inputs, text }), reply)
    : undefined;
  const note = reply.note?.trim() ? reply.note : null;

  const run = waitingRun(decision);
  const earlier = isAccepting(decision, option) ? firstApproval(decision)?.correction : undefined;
  const corrects = text ?? earlier;
  const masker = run && (note !== null || comments || inputs || corrects) ? await maskerOf(runtime, run) : undefined;
  const prepared =
    corrects && masker
      ? await (await import('./correction/prepare.ts')).prepareCorrection(runtime, decision, corrects, masker)
      : undefined;
  const isDeciding = decides(decision, option);

  const event: PreparedAnswer['event'] = {
    type: isDeciding ? 'decision.decided' : 'decision.answered',
    decision: decision.id,
    option,
    note,
    ...(comments && { comments }),
    ...(inputs && { inputs }),
    ...(prepared && { correction: prepared.correction }),
    ...(proof && { proof }),
    ...(viewer.via && approvalRulesOf(decision) && { via: viewer.via }),
  };
  return {
    event: run && masker ? await maskForJournal(runtime.evidence, run, event, () => masker) : event,
    apply: () => void (isDeciding && prepared?.apply()),
    discard: () => prepared?.discard(),
  };
}

/**
 * The real values of a reply. After a first approval, another must have the same values. It may leave them out only if
 * the person has been shown them, which `isInformed` says.
 */
export function valuesFor(
  { evidence }: Runtime,
  decision: Decision,
  reply: Reply,
  isInformed: boolean,
): JsonObject | undefined {
  const fields = fieldsOf(decision);
  const needsAll = isAccepting(decision, reply.option);
  const first = needsAll ? firstApproval(decision) : undefined;
  const fallbacks = (isInformed && first?.inputs) || defaultsOf(fields);
  const shown = resolveValues(fields, reply, { fallbacks, needsAll });
  if (fields.length === 0) return undefined;

  const values = unmaskValues(shown, fields, fieldsOf(unmaskedQuestion(evidence, decision)));
  if (!first?.inputs) return values;
  const { inputs: approved = {} } = unmask(evidence, first);
  const differences = Object.entries(first.inputs)
    .filter(
      ([name, value]) =>
        canonicalJson(shown[name]) !== canonicalJson(value) &&
        canonicalJson(values[name]) !== canonicalJson(approved[name]),
    )
    .map(([name, value]) => `"${name}" as ${truncate(describeValue(value), 200)}`);
  if (differences.length > 0) throw answersDiffer(decision.id, first, `approved ${differences.join(' and ')}`);
  return approved;
}

async function maskerOf(runtime: Runtime, run: string): Promise<Masker> {
  const { definition, created } = await historyOf(runtime.store, run);
  return runSecrets(runtime, openSnapshot(runtime, definition), unmask(runtime.evidence, created)).masker;
}
