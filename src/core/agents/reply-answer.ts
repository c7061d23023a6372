import { StepError } from '../errors.ts';
import { inKeyOrder, isObject, type Json, type LongIntegers, tryParseJson } from '../json/json.ts';
import { type ReplyValue, valuesIn } from './reply-values.ts';

const EXAMPLE =
  /\bfor (example|instance)\b|\be\.g\.|\ban example\b|^\W*example\b(?!\.\w)|\bthe example (you|in|from|was|is)\b|^\s*>/i;
const HYPOTHETICAL = /\bwould\b/i;
const DRAFT = /\b(draft|first (attempt|try|guess|thought|answer)|at first|initial(ly)?|maybe)\b/i;
const FINAL = /\b(final|correct(ed|ion)|revised|answer|actually)\b/i;
const QUALIFIED = /\b(if|had|otherwise|not|wrong|incorrect|format|template|(draft|first|initial) answer)\b/i;

const WAY_OUT = 'Reply with the one JSON value and nothing else, or give it to set_output';

/**
 * The JSON that an agent gave as its answer, or undefined if its reply has none. A draft or an example must never
 * pass for the answer, so this throws a `StepError` wherever the reply leaves that in doubt.
 */
export function answerIn(reply: string, long: LongIntegers = 'text'): Json | undefined {
  const whole = tryParseJson(reply, long);
  if (whole !== undefined) return whole;
  const all = valuesIn(reply, long);
  if (all.length === 0) return undefined;

  const meant = all.filter(({ lead }) => !EXAMPLE.test(lead));
  const answer = meant.findLast(({ standsAlone }) => standsAlone);
  if (!answer || HYPOTHETICAL.test(answer.lead))
    throw new StepError(`The reply has JSON only within a sentence or as an example. ${WAY_OUT}`);
  if (answer.value === undefined) throw new StepError(`The reply's last JSON is not valid, or is cut off. ${WAY_OUT}`);

  const isDraft = DRAFT.test(answer.lead) && !isCalledFinal(answer);
  const isSuperseded = (rival: ReplyValue, place: number): boolean =>
    place < meant.indexOf(answer) && !isCalledFinal(rival) && (isCalledFinal(answer) || DRAFT.test(rival.lead));
  const hasRival = isDraft
    ? all.some((other) => competes(other, answer))
    : meant.some((other, place) => competes(other, answer) && !isSuperseded(other, place));
  if (hasRival)
    throw new StepError(`The reply has more than one JSON value, and does not show which is the answer. ${WAY_OUT}`);
  return answer.value;
}

function isCalledFinal({ lead }: ReplyValue): boolean {
  return FINAL.test(lead) && !QUALIFIED.test(lead);
}

/** Within a sentence, only a value of the answer's own form could be another answer. */
function competes({ value, standsAlone }: ReplyValue, { value: answer }: ReplyValue): boolean {
  if (JSON.stringify(value, inKeyOrder) === JSON.stringify(answer, inKeyOrder)) return false;
  if (standsAlone) return true;
  if (isObject(value) && isObject(answer)) return Object.keys(value).some((key) => Object.hasOwn(answer, key));
  return Array.isArray(value) && Array.isArray(answer);
}
