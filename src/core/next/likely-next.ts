import type { Step } from '../workflow/workflow.ts';
import { groupScope, nextVisitTo, type Scope, scopesAround, type Visit } from './state.ts';

export type LikelyVisit = Pick<Visit, 'step' | 'path' | 'scope'>;

/**
 * The visit that follows a running one if all goes well: the next step of its list, or the first for the next item.
 * It is only a guess, for getting ready. Undefined where there is no good one.
 */
export function likelyNext({ step, scope }: Visit): LikelyVisit | undefined {
  if ([...scopesAround(scope)].some(({ group }) => group?.step.parallel)) return undefined;
  const { steps } = scope.list;
  const following = steps[step.index + 1];
  if (following) return visitTo(following, scope);
  const { group, index } = scope;
  const hasNextItem = group?.own.items !== undefined && index + 1 < group.own.items.length;
  return hasNextItem && steps[0] ? visitTo(steps[0], groupScope(group, index + 1)) : undefined;
}

function visitTo(step: Step, scope: Scope): LikelyVisit | undefined {
  return step.when ? undefined : { step, scope, path: nextVisitTo(step, scope).path };
}
