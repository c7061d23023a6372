import type { ASTNode } from '@marcbachmann/cel-js';
import { isObject } from '../json/json.ts';
import { LIMITS } from '../limits.ts';
import { count } from '../text/words.ts';
import { intercept } from './intercept.ts';

const CHARACTERS_PER_VALUE = 16;
const VALUES_PER_MAP = 8;

/** Made once: it may be thrown for every item that is left in a list. */
const TOO_MUCH = new Error(`it makes more than ${count(LIMITS.expressionValues, 'value')}. Do this work in a script`);

const weights = new WeakMap<object, number>();
let spent = 0;

/** Runs one evaluation. A few nested macros could otherwise hold the process for years, or take all its memory. */
export function withinEffort<T>(evaluate: () => T): T {
  spent = 0;
  const value = evaluate();
  // `exists` and `||` pass over errors, this one included.
  spend(0);
  return value;
}

export function spendOnText(length: number): void {
  spend(length / CHARACTERS_PER_VALUE);
}

/** Has a node pay for each value that it gives. */
export function meter(node: ASTNode): void {
  intercept(node, (evaluate) => {
    spend(0);
    const value = evaluate();
    spend(weigh(value));
    return value;
  });
}

function spend(values: number): void {
  spent += values;
  if (spent > LIMITS.expressionValues) throw TOO_MUCH;
}

/** A list that holds another twice is cheap to make, and twice as dear to compare or to record. */
function weigh(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 1 + value.length / CHARACTERS_PER_VALUE;
  if (!Array.isArray(value) && !isObject(value)) return 1;
  let weight = weights.get(value);
  if (weight === undefined) {
    weight = Array.isArray(value) ? 1 : VALUES_PER_MAP;
    for (const inner of Array.isArray(value) ? value : Object.values(value)) weight += weigh(inner);
    if (weight > VALUES_PER_MAP ** 2) weights.set(value, weight);
  }
  return weight;
}
