import { contains, groupsAround } from '../../workflow/navigate.ts';
import type { CheckpointStep, GroupStep, Step } from '../../workflow/workflow.ts';
import type { Visit } from '../state.ts';

type Gate = Visit<CheckpointStep>;

/** A gate's visit if no `for_each` is left around it, and otherwise one branch for each item of the next. */
interface Branch {
  gate?: Gate;
  items: Map<number, Branch>;
}

/** The latest answered visit to each gate, filed by loop item so that one item never looks through the others. */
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

  /** The gates that `matters` picks, but for those of other items in the loops around a visit. */
  *around({ step, scope }: Visit, matters: (gate: CheckpointStep) => boolean): Generator<Gate> {
    for (const gate of this.#byStep.keys()) {
      if (matters(gate)) yield* gatesIn(this.#find(gate, scope.items.slice(0, sharedDepth(gate, step))));
    }
  }

  /** An earlier visit to this loop may have had other items. Their approvals guard nothing now. */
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

/** How many `for_each` loops hold both steps. */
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
