import { InvalidArgumentError } from 'commander';
import { CountersignError } from '../../../core/errors.ts';
import { parseDuration } from '../../../core/time/duration.ts';

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

/** In milliseconds. */
export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError('Give a number and a unit, such as 12h or 30d.');
  return ms;
}

export function portFrom(lowest: 0 | 1): (text: string) => number {
  return (text) => {
    if (/^\d{1,5}$/.test(text) && Number(text) >= lowest && Number(text) < 2 ** 16) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${lowest} to 65535.`);
  };
}

/** Splits the value of `-i NAME=VALUE`. */
export function splitPair(pair: string): [name: string, value: string] {
  const at = pair.indexOf('=');
  if (at < 1)
    throw new CountersignError('usage', `"${pair}" does not give an input a value.`, { hint: 'Write -i NAME=VALUE.' });
  return [pair.slice(0, at), pair.slice(at + 1)];
}
