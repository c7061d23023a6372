import { groupBy } from '../group-by.ts';
import { memoize } from '../memoize.ts';
import { hasBody } from './step-kinds.ts';
import type { GroupStep, Step, StepList } from './workflow.ts';

/** A list's steps at every depth, in reading order. */
export function* stepsIn(list: StepList): Generator<Step> {
  for (const step of list.steps) {
    yield step;
    if (hasBody(step)) yield* stepsIn(step.body);
  }
}

/** The groups around a step, innermost first. */
export function* groupsAround(step: Step): Generator<GroupStep> {
  for (let group = step.list.owner; group; group = group.list.owner) yield group;
}

export function contains(group: Step, step: Step): boolean {
  return step.address.startsWith(`${group.address}/`);
}

/** The step that `goto: id` reaches from a list: in that list, or in one that encloses it. */
export function jumpTarget(from: StepList, id: string): Step | undefined {
  return from.byId.get(id) ?? (from.owner && jumpTarget(from.owner.list, id));
}

/**
 * The steps that `steps.id` can mean from a list: the one in the nearest enclosing list, or else all those
 * with that id inside the groups of the nearest list that has any.
 */
export function stepsNamed(from: StepList, id: string): Step[] {
  for (let list: StepList | undefined = from; list; list = list.outer) {
    const step = list.byId.get(id);
    if (step) return [step];
  }
  for (let list: StepList | undefined = from; list; list = list.outer) {
    const nested = nestedById(list).get(id);
    if (nested) return nested;
  }
  return [];
}

const nestedById = memoize((list: StepList) => groupBy(stepsIn(list), ({ id }) => id));

/** The ids of all steps that an expression in a list can name. */
export function visibleIds(from: StepList): string[] {
  return [...new Set([...nestedById(from).keys(), ...(from.outer ? visibleIds(from.outer) : [])])];
}

/** The steps inside a group, at every depth. For any other step, that step alone. */
export function expandGroup(step: Step): Step[] {
  return hasBody(step) ? [...stepsIn(step.body)] : [step];
}
