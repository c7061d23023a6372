import type { Json } from '../../json/json.ts';
import { canonicalJson, isObject, mapValues, Spelled, tryParseJson } from '../../json/json.ts';
import { comparableJson, textOf } from '../../json/spelling.ts';

/** A value as a person reads it in a form or in the record. */
export function describeValue(value: Json): string {
  if (Array.isArray(value)) return value.map(describeValue).join(value.some(isObject) ? '; ' : ', ') || '(none)';
  if (isObject(value))
    return Object.entries(value)
      .map(([key, inner]) => `${key}: ${textOf(inner)}`)
      .join(', ');
  return typeof value === 'boolean' ? (value ? 'yes' : 'no') : textOf(value);
}

/** Whether two of the choices differ only in how a number is written, as the versions 3.1 and 3.10 do. */
export function differOnlyInSpelling(choices: Json[]): boolean {
  return new Set(choices.map(canonicalJson)).size < new Set(choices.map((choice) => comparableJson(choice))).size;
}

/** Replaces each number that plain JSON would write differently, such as 3.10, with its text. */
export function spellingsAsText(value: Json): Json {
  if (value instanceof Spelled) return typeof value.value === 'number' ? value.text : value;
  if (Array.isArray(value)) return value.map(spellingsAsText);
  return isObject(value) ? mapValues(value, spellingsAsText) : value;
}

/** The position of the choice that equals a value, or -1. */
export function indexOfChoice(choices: Json[], value: Json): number {
  const wanted = canonicalJson(value);
  return choices.findIndex((choice) => canonicalJson(choice) === wanted);
}

/** The choice that a person means by some text: its own text, its JSON, or its `id` if no other choice has that. */
export function findChoice(choices: Json[], text: string): Json | undefined {
  const parsed = tryParseJson(text);
  const byId = choices.filter((choice) => isObject(choice) && choice.id !== undefined && textOf(choice.id) === text);
  return (
    choices.find((choice) => textOf(choice) === text) ??
    (parsed === undefined ? undefined : choices[indexOfChoice(choices, parsed)]) ??
    (byId.length === 1 ? byId[0] : undefined)
  );
}
