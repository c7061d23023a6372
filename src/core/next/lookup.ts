import { contains, stepsNamed } from '../workflow/navigate.ts';
import type { GroupStep, Step, StepList } from '../workflow/workflow.ts';
import { instanceKey, type RunState, type Scope, scopesAround, type Visit } from './state.ts';

/** The latest visit to a step with the same loop items as a scope. It may come from an earlier visit to those loops. */
export function latestVisit(state: RunState, scope: Scope, step: Step): Visit | undefined {
  return state.latest.get(instanceKey(step, sharedItem(scope, step)?.items ?? []));
}

/** What `steps.id` means in a scope. One item of a `for_each` never sees the steps of another. */
export function visitNamed(state: RunState, scope: Scope, from: StepList, id: string): Visit | undefined {
  const visits = stepsNamed(from, id).flatMap((step) => {
    const visit = latestVisit(state, scope, step);
    const item = sharedItem(scope, step);
    return visit && (!item || [...scopesAround(visit.scope)].includes(item)) ? [visit] : [];
  });
  return visits.sort((a, b) => a.serial - b.serial).at(-1);
}

/** The latest visit to a step inside some scopes, looking down through their groups. */
export function visitWithin(scopes: Scope[], step: Step): Visit | undefined {
  for (let index = scopes.length - 1; index >= 0; index--) {
    const scope = scopes[index] as Scope;
    const visit = scope.visits.get(stepTowards(scope.list, step)?.id ?? '');
    if (visit?.step === step) return visit;
    const inner = visit?.kind === 'group' && visitWithin(visit.own.scopes, step);
    if (inner) return inner;
  }
  return undefined;
}

/** The step in a list that is the given step, or is a group that contains it. */
export function stepTowards(list: StepList, step: Step): Step | undefined {
  for (let around: Step | undefined = step; around; around = around.list.owner) if (around.list === list) return around;
  return undefined;
}

/** The latest visits inside a group's visit, at every depth, other than those of groups. */
export function* leavesOf(group: Visit<GroupStep>): Generator<Visit> {
  for (const scope of group.own.scopes) {
    for (const visit of scope.visits.values()) {
      if (visit.kind === 'group') yield* leavesOf(visit);
      else yield visit;
    }
  }
}

/** The innermost `for_each` item that a scope is in and that a step belongs to. */
function sharedItem(scope: Scope, step: Step): Scope | undefined {
  for (const around of scopesAround(scope)) {
    if (around.group?.step.loop?.type === 'for_each' && contains(around.group.step, step)) return around;
  }
  return undefined;
}

/** The latest visits inside a group. For a visit to any other step, that visit alone. */
export function expandGroupVisit(visit: Visit): Visit[] {
  return visit.kind === 'group' ? [...leavesOf(visit)] : [visit];
}
