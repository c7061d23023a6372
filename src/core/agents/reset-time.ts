import { UNIT_MS } from '../time/duration.ts';

const AMOUNT = String.raw`\d{1,9}(?:\.\d{1,9})?`;
const PART = `(${AMOUNT}) ?(ms|milliseconds?|s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hrs?|hours?|d|days?|w|weeks?)(?![a-z])`;
const LEAD = String.raw`\b(?:retry[ -]after:?|(?:again|retry|resets?) (?:in|after)) {0,3}`;
const SPAN = new RegExp(`${LEAD}((?:${PART},? ?(?:and )?){1,6})`);
/** A number of seconds with no unit, as in the Retry-After header. */
const SECONDS = new RegExp(String.raw`${LEAD}(${AMOUNT})(?! ?\w|[:-]\d)`);
const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)/g;
const UNIX_TIME = /(?<=\||\bat )\d{10}\b/g;

/**
 * The milliseconds until a usage limit resets, from text such as "try again in 1h 5m", "Retry-After: 120" or a
 * timestamp.
 */
export function parseWaitMs(words: string, now: number): number | undefined {
  const text = words.toLowerCase();
  const parts = [...(SPAN.exec(text)?.[1] ?? '').matchAll(new RegExp(PART, 'g'))];
  const span = parts.reduce((sum, [, amount, unit = 's']) => sum + Number(amount) * unitMs(unit), 0);
  const times = [
    ...(words.match(ISO_TIME) ?? []).map(Date.parse),
    ...(words.match(UNIX_TIME) ?? []).map((seconds) => Number(seconds) * UNIT_MS.s),
  ];
  // A time in the past is the timestamp of the log line, and not the time of the reset.
  const reset = times.find((time) => time > now);
  return span || Number(SECONDS.exec(text)?.[1]) * UNIT_MS.s || (reset && reset - now);
}

function unitMs(unit: string): number {
  return /^(ms|milli)/.test(unit) ? UNIT_MS.ms : UNIT_MS[unit[0] as keyof typeof UNIT_MS];
}
