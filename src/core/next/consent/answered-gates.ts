import { contains, groupsAround } from '../../workflow/navigate.ts';
import type { CheckpointStep, GroupStep, Step } from '../../workflow/workflow.ts';
import type { Visit } from '../state.ts';

type Gate = Visit<CheckpointStep>;

/** A node in a tree with one level for each `for_each` around a gate. Only the leaves have `gate`. */
interface Branch {
  gate?: Gate;
  items: Map<number, Branch>;
}

/**
 * The latest answered visit to each gate. Visits are indexed by loop item, so that a lookup does not slow down in a
 * long loop.
 */
export class AnsweredGates {
  readonly #byStep = new Map<CheckpointStep, Branch>();

  add(gate: Gate): void {
    let branch = branchOf(this.#byStep, gate.step);
    for (const item of gate.scope.items) branch = branchOf(branch.items, item);
    branch.gate = gate;
  }

  latest(step: CheckpointStep, items: number[]): Gate | undefined {
    return this.#find(step, items)?.gate;
  }

  *values(): Generator<Gate> {
    for (const branch of this.#byStep.values()) yield* gatesIn(branch);
  }

  /**
   * The answered gates that `matters` selects. In a loop around both the gate and the visit, only the visit's own item
   * counts.
   */
  *around({ step, scope }: Visit, matters: (gate: CheckpointStep) => boolean): Generator<Gate> {
    for (const gate of this.#byStep.keys()) {
      if (matters(gate)) yield* gatesIn(this.#find(gate, scope.items.slice(0, sharedDepth(gate, step))));
    }
  }

  /** Drops the approvals of items that an earlier visit to this loop had, and that are not in its new list. */
  forgetUnlistedItems({ step, scope, own }: Visit<GroupStep>): void {
    const listed = new Set(own.identities);
    for (const gate of this.#byStep.keys()) {
      const items = contains(step, gate) ? this.#find(gate, scope.items)?.items : undefined;
      for (const item of items?.keys() ?? []) if (!listed.has(item)) items?.delete(item);
    }
  }

  #find(step: CheckpointStep, items: number[]): Branch | undefined {
    return items.reduce((branch, item) => branch?.items.get(item), this.#byStep.get(step));
  }
}

/** How many `for_each` loops contain both steps. */
export function sharedDepth(a: Step, b: Step): number {
  return [...groupsAround(a)].filter((group) => group.loop?.type === 'for_each' && contains(group, b)).length;
}

function branchOf<K>(branches: Map<K, Branch>, key: K): Branch {
  const branch = branches.get(key) ?? { items: new Map() };
  branches.set(key, branch);
  return branch;
}

function* gatesIn(branch: Branch | undefined): Generator<Gate> {
  if (branch?.gate) yield branch.gate;
  for (const inner of branch?.items.values() ?? []) yield* gatesIn(inner);
}
