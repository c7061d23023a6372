import { groupsAround } from '../../../core/workflow/navigate.ts';
import type { GroupStep } from '../../../core/workflow/workflow.ts';
import type { StepNames } from './step-names.ts';
import type { TestSpec } from './test-schema.ts';

/** The stand-ins or the answers of one test. A single value serves every time, and a list is used up in order. */
export class Supply<T> {
  readonly #given: Record<string, T | T[]>;
  readonly #names: StepNames;
  readonly #taken = new Map<string, number>();

  constructor(given: Record<string, T | T[]> | undefined, names: StepNames) {
    this.#given = given ?? {};
    this.#names = names;
  }

  keyFor(name: string): string | undefined {
    return this.#names.keyFor(Object.keys(this.#given), name);
  }

  timesTaken(key: string): number {
    return this.#taken.get(key) ?? 0;
  }

  /** Undefined if the key's list has run out. */
  take(key: string): T | undefined {
    const given = this.#given[key];
    const index = this.timesTaken(key);
    this.#taken.set(key, index + 1);
    return Array.isArray(given) ? given[index] : given;
  }

  /** How many values of a key have not been taken. */
  left(key: string): number {
    const given = this.#given[key];
    return Math.max(0, (Array.isArray(given) ? given.length : 1) - this.timesTaken(key));
  }
}

/**
 * The parallel groups whose timing could decide which visit gets which entry of a list. A test runs their items one at a
 * time, so that a list is always in the order of the items.
 */
export function groupsToRunInOrder({ steps, answers, expect }: TestSpec, names: StepNames): GroupStep[] {
  const keys = [steps, answers, expect?.steps].flatMap((section = {}) =>
    Object.entries(section).flatMap(([key, given]) => (Array.isArray(given) ? key : [])),
  );
  return keys.flatMap((key) => {
    const named = names.stepsNamed(key);
    return named
      .flatMap(({ step, callers }) => [step, ...callers].flatMap((inner) => [...groupsAround(inner)]))
      .filter(({ parallel = 1, loop }) => parallel > 1 && (loop || named.length > 1));
  });
}
