import { CountersignError } from '../../errors.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import { canonicalJson, isLongInteger, mapValues } from '../../json/json.ts';
import { tryParseSpelledJson } from '../../json/parse-spelled.ts';
import { comparableJson, spelledJson, textOf } from '../../json/spelling.ts';
import { LIMITS } from '../../limits.ts';
import { formatBytes, list, suggest, truncate } from '../../text/words.ts';
import { fitsType, readAsType } from '../../workflow/inputs.ts';
import type { Reply } from '../answer-rules.ts';
import { findChoice, indexOfChoice, spellingsAsText } from './choices.ts';
import type { Field } from './field.ts';

/** `problem` completes a sentence that starts with the input's name. */
export type Checked = { value: Json } | { problem: string };

const EXPECTED: Record<Field['type'], string> = {
  string: 'text',
  number: 'a number',
  boolean: 'yes or no (true or false)',
  array: 'a JSON list',
  object: 'a JSON map',
};
const YES_OR_NO = new Map(Object.entries({ yes: true, y: true, no: false, n: false }));

/** Checks a value against its field. Several choices are put in the order of the list, so that equal sets are equal. */
export function checkValue({ type, choices }: Field, answer: Json): Checked {
  const quoted = (given: Json): string => truncate(spelledJson(given), 60);
  const value = choices ? withChoicesForText(answer, choices, type === 'array') : answer;
  if (type === 'number' && typeof value === 'string' && isLongInteger(value.trim()))
    return { problem: 'is too long for a number to hold exactly. Give it the type string.' };
  if (!fitsType(value, type)) return { problem: `must be ${EXPECTED[type]}, not ${quoted(value)}.` };
  if (!choices) return { value };
  const known = new Map(choices.map((choice) => [canonicalJson(choice), choice]));
  const picked = new Set<string>();
  for (const item of type === 'array' ? (value as Json[]) : [value]) {
    const key = canonicalJson(item);
    if (picked.has(key)) return { problem: `has ${quoted(item)} twice.` };
    if (!known.has(key))
      return { problem: `cannot be ${quoted(item)}. Its choices are: ${list(choices.map(quoted)) || 'none'}.` };
    picked.add(key);
  }
  const chosen = [...known].filter(([key]) => picked.has(key)).map(([, choice]) => choice);
  return { value: type === 'array' ? chosen : (chosen[0] as Json) };
}

/** A choice such as 3.10 is offered as text. This gives back the choice for each such text in an answer. */
function withChoicesForText(answer: Json, choices: Json[], isSeveral: boolean): Json {
  const byText = new Map(choices.map((choice) => [canonicalJson(spellingsAsText(choice)), choice]));
  const choiceFor = (item: Json): Json => byText.get(canonicalJson(spellingsAsText(item))) ?? item;
  return isSeveral && Array.isArray(answer) ? answer.map(choiceFor) : choiceFor(answer);
}

/**
 * Reads what a person typed for a field. Several choices may be a JSON list, separated by commas, or given one at a
 * time. Text that cannot be read stays text, for `checkValue` to refuse.
 */
export function readTyped({ type, choices }: Field, texts: string[]): Json {
  const last = texts.at(-1) ?? '';
  if (choices && type === 'array') return texts.flatMap((text) => readSeveral(choices, text));
  if (type === 'boolean') return YES_OR_NO.get(last.trim().toLowerCase()) ?? readAsType(last, type);
  return (choices && findChoice(choices, last)) ?? readAsType(last, type);
}

function readSeveral(choices: Json[], text: string): Json[] {
  const whole = findChoice(choices, text);
  if (whole !== undefined) return [whole];
  const parsed = tryParseSpelledJson(text);
  const items = Array.isArray(parsed) ? parsed : text.split(',').flatMap((part) => part.trim() || []);
  return items.map((item) => (indexOfChoice(choices, item) >= 0 ? item : (findChoice(choices, textOf(item)) ?? item)));
}

/**
 * The values of an answer, with `fallbacks` for those that it leaves out. It refuses, naming them all, any that are
 * unknown or wrong, and any that are missing if `needsAll` is set.
 */
export function resolveValues(
  fields: Field[],
  { inputs = {}, typed = {} }: Pick<Reply, 'inputs' | 'typed'>,
  { fallbacks, needsAll }: { fallbacks: JsonObject; needsAll: boolean },
): JsonObject {
  if (Buffer.byteLength(JSON.stringify([inputs, typed])) > LIMITS.answerInputBytes)
    throw badInput([`The inputs are larger than ${formatBytes(LIMITS.answerInputBytes)} in all.`]);
  const names = fields.map(({ name }) => name);
  const faults = Object.keys({ ...inputs, ...typed })
    .filter((name) => !names.includes(name))
    .map((name) => `There is no input "${name}". ${suggest(name, names)}`);
  const values: [string, Json][] = [];
  for (const field of fields) {
    const { name } = field;
    const own = <T>(record: Record<string, T>): T | undefined =>
      Object.hasOwn(record, name) ? record[name] : undefined;
    const texts = own(typed);
    const given = texts ? readTyped(field, texts) : own(inputs);
    const value = given === undefined ? own(fallbacks) : given;
    const checked = value === undefined ? undefined : checkValue(field, value);
    if (checked && 'value' in checked) values.push([name, checked.value]);
    else if (checked || needsAll) faults.push(`The input "${name}" ${checked?.problem ?? 'is required.'}`);
  }
  if (faults.length > 0) throw badInput(faults);
  return Object.fromEntries(values);
}

function badInput(faults: string[]): CountersignError {
  return new CountersignError('usage', faults.join('\n'), { code: 'bad_input' });
}

/** People see and pick values in which secrets are masked. This gives the real value behind each one that they picked. */
export function unmaskValues(values: JsonObject, shown: Field[], real: Field[]): JsonObject {
  return mapValues(values, (value, name) => {
    const index = shown.findIndex((field) => field.name === name);
    const { type, choices, default: fallback } = shown[index] as Field;
    const original = real[index] as Field;
    // A default of 3.10 may come back as 3.1, but a person who gives 3.10 does not mean a default of 3.1.
    if ([canonicalJson(fallback), comparableJson(fallback ?? null)].includes(comparableJson(value)))
      return original.default ?? value;
    if (!choices) return value;
    const restore = (choice: Json): Json => original.choices?.[indexOfChoice(choices, choice)] ?? choice;
    return type === 'array' ? (value as Json[]).map(restore) : restore(value);
  });
}
