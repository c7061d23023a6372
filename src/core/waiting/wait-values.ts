import { StepError } from '../errors.ts';
import { type Json, typeName } from '../json/json.ts';
import { textOf, unspelled } from '../json/spelling.ts';
import { LIMITS } from '../limits.ts';
import { unicodePattern } from '../text/unicode-pattern.ts';
import { count, truncate } from '../text/words.ts';
import { parseDuration } from '../time/duration.ts';
import type { WaitStep } from '../workflow/workflow.ts';

const lockPattern = unicodePattern(String.raw`^[^\p{C}\s]([^\p{C}]*[^\p{C}\s])?$`);
const signalPattern = unicodePattern(String.raw`^[\p{L}\p{N}_][^\p{C}\s]*$`);

// Each function here reads the value of a template, and throws a `StepError` that says how to write a valid one.

const TIME = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)$/i;

export function lockName(value: Json): string {
  return readName('lock', value, lockPattern(), 'on one line, with no space at either end');
}

/** A signal's name is a segment of a URL and a word of a command, so it cannot start with a dot or a dash. */
export function signalName(value: Json): string {
  return readName('signal', value, signalPattern(), 'with no spaces, that starts with a letter or a digit');
}

function readName(noun: string, value: Json, pattern: RegExp, form: string): string {
  const isScalar = typeof unspelled(value) !== 'object';
  const name = textOf(value);
  if (isScalar && name.length <= LIMITS.nameCharacters && pattern.test(name)) return name;
  const fix = `Use text of up to ${count(LIMITS.nameCharacters, 'character')} ${form}.`;
  throw new StepError(`A ${noun}'s name cannot be ${isScalar ? quoted(value) : typeName(value)}. ${fix}`);
}

/** When a `wait` step that starts now is over. */
export function waitEnd(form: Exclude<WaitStep['form'], 'signal'>, value: Json, now: number): number {
  const text = textOf(value).trim();
  if (form === 'duration') {
    const ms = parseDuration(text);
    if (ms !== undefined) return now + ms;
    const fix = 'Write a number and a unit, such as 30s, 5m or 2h, or else { until: TIME } or { signal: NAME }.';
    throw new StepError(`${quoted(value)} is not a duration. ${fix}`);
  }
  const day = TIME.exec(text)?.[1];
  const time = Date.parse(
    text
      .toUpperCase()
      .replace(/(?<=^.{10}) /, 'T')
      .replace(' ', ''),
  );
  // `Date` accepts 30 February, and reads it as a day in March.
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  const fix = 'Write a date, a time and its offset, such as 2030-01-07T09:00:00Z or 2030-01-07T09:00+01:00.';
  throw new StepError(`${quoted(value)} is not a time. ${fix}`);
}

function quoted(value: Json): string {
  return JSON.stringify(truncate(textOf(value), 60));
}
