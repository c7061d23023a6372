import type { ASTNode } from '@marcbachmann/cel-js';
import { isObject } from '../json/json.ts';
import { LIMITS } from '../limits.ts';
import { count } from '../text/words.ts';
import { intercept } from './intercept.ts';

const CHARACTERS_PER_VALUE = 16;
const VALUES_PER_MAP = 8;

/** This error is created once, because it may be thrown for every remaining item of a long list. */
const TOO_MUCH = new Error(`it makes more than ${count(LIMITS.expressionValues, 'value')}. Do this work in a script`);

const costs = new WeakMap<object, number>();
let spent = 0;

/**
 * Runs one evaluation under a cost limit. Without one, a few nested macros could run for years or use all the memory.
 */
export function withCostLimit<T>(evaluate: () => T): T {
  spent = 0;
  const value = evaluate();
  // Check again at the end, because `exists` and `||` swallow errors, including the one for this limit.
  charge(0);
  return value;
}

export function chargeForText(length: number): void {
  charge(length / CHARACTERS_PER_VALUE);
}

/** Adds the cost of each value that a node produces to the running total. */
export function chargeForNode(node: ASTNode): void {
  intercept(node, (evaluate) => {
    charge(0);
    const value = evaluate();
    charge(costOf(value));
    return value;
  });
}

function charge(values: number): void {
  spent += values;
  if (spent > LIMITS.expressionValues) throw TOO_MUCH;
}

/**
 * The cost of a value counts shared parts each time that they appear, because comparing or recording the value visits
 * them each time.
 */
function costOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 1 + value.length / CHARACTERS_PER_VALUE;
  if (!Array.isArray(value) && !isObject(value)) return 1;
  let cost = costs.get(value);
  if (cost === undefined) {
    cost = Array.isArray(value) ? 1 : VALUES_PER_MAP;
    for (const inner of Array.isArray(value) ? value : Object.values(value)) cost += costOf(inner);
    if (cost > VALUES_PER_MAP ** 2) costs.set(value, cost);
  }
  return cost;
}
