import { StepError } from '../errors.ts';
import { canonicalJson, isObject, type Json, type LongIntegers, tryParseJson } from '../json/json.ts';
import { findJsonValues, type ReplyValue } from './reply-values.ts';

const EXAMPLE =
  /\bfor (example|instance)\b|\be\.g\.|\ban example\b|^\W*example\b(?!\.\w)|\bthe example (you|in|from|was|is)\b|^\s*>/i;
const HYPOTHETICAL = /\bwould\b/i;
const DRAFT = /\b(draft|first (attempt|try|guess|thought|answer)|at first|initial(ly)?|maybe)\b/i;
const FINAL = /\b(final|correct(ed|ion)|revised|answer|actually)\b/i;
const QUALIFIED = /\b(if|had|otherwise|not|wrong|incorrect|format|template|(draft|first|initial) answer)\b/i;

const ADVICE = 'Reply with the one JSON value and nothing else, or give it to set_output';

/**
 * Extracts the JSON that an agent gave as its answer. Returns undefined if the reply has no JSON. A draft or an example
 * must never be taken for the answer, so this throws a `StepError` if the reply is ambiguous.
 */
export function extractAnswer(reply: string, long: LongIntegers = 'text'): Json | undefined {
  const whole = tryParseJson(reply, long);
  if (whole !== undefined) return whole;
  const all = findJsonValues(reply, long);
  if (all.length === 0) return undefined;

  const meant = all.filter(({ intro: lead }) => !EXAMPLE.test(lead));
  const answer = meant.findLast(({ standsAlone }) => standsAlone);
  if (!answer || HYPOTHETICAL.test(answer.intro))
    throw new StepError(`The reply has JSON only within a sentence or as an example. ${ADVICE}`);
  if (answer.value === undefined) throw new StepError(`The reply's last JSON is not valid, or is cut off. ${ADVICE}`);

  const isDraft = DRAFT.test(answer.intro) && !isCalledFinal(answer);
  const isSuperseded = (other: ReplyValue, place: number): boolean =>
    place < meant.indexOf(answer) && !isCalledFinal(other) && (isCalledFinal(answer) || DRAFT.test(other.intro));
  const isAmbiguous = isDraft
    ? all.some((other) => competes(other, answer))
    : meant.some((other, place) => competes(other, answer) && !isSuperseded(other, place));
  if (isAmbiguous)
    throw new StepError(`The reply has more than one JSON value, and does not show which is the answer. ${ADVICE}`);
  return answer.value;
}

function isCalledFinal({ intro: lead }: ReplyValue): boolean {
  return FINAL.test(lead) && !QUALIFIED.test(lead);
}

/**
 * Whether another value could be the answer instead. A value inside a sentence counts only if it has the same shape as
 * the answer.
 */
function competes({ value, standsAlone }: ReplyValue, { value: answer }: ReplyValue): boolean {
  if (canonicalJson(value) === canonicalJson(answer)) return false;
  if (standsAlone) return true;
  if (isObject(value) && isObject(answer)) return Object.keys(value).some((key) => Object.hasOwn(answer, key));
  return Array.isArray(value) && Array.isArray(answer);
}
