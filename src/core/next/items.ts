import type { ItemResult } from '../runs/items.ts';
import type { GroupStep } from '../workflow/workflow.ts';
import { isDone, type RunState, type Scope, scopesAround, type Visit } from './state.ts';

/** The scope of one item of an independent loop. */
export type Item = Scope & { group: Visit<GroupStep> };

export function isItem(scope: Scope): scope is Item {
  return scope.group?.step.independent === true;
}

/** The independent items that a scope is or lies in, innermost first. */
export function itemsAround(scope: Scope): Item[] {
  return [...scopesAround(scope)].filter(isItem);
}

/** What a `stop` ends in a scope, for use in messages. */
export function whatStops(scope: Scope): string {
  return itemsAround(scope).length > 0 ? 'this item' : 'the run';
}

/** How a pass ended. Undefined if it has steps left, or was cut short from outside. */
export function resultOf(scope: Scope): ItemResult | undefined {
  const { exit, failedRecheck } = scope;
  if (failedRecheck) return { status: 'failed', error: failedRecheck.error };
  if (!exit) return isDone(scope) ? { status: 'succeeded', error: null } : undefined;
  if (exit.type === 'goto' || exit.status === 'cancelled') return undefined;
  return { status: exit.status, error: exit.reason, ...(exit.rejected && { rejected: true }) };
}

/**
 * Brings `awake` up to date for the loops around a visit, after an event about that visit. `next` looks only at the
 * items that are awake, so one answer costs the same however many other items wait for theirs.
 */
export function updateAwakeItems(state: RunState, visit: Visit): void {
  const { scope } = visit;
  if (isItem(scope)) {
    const { active, awake } = scope.group.own;
    if (active.has(scope) && (scope.failedRecheck || !waitsForEvent(state, scope))) awake.add(scope);
    else awake.delete(scope);
  }
  if (scope.group) updateAwakeItems(state, scope.group);
}

/** Whether nothing can happen in a scope until an event about one of its own visits arrives. If in doubt, false. */
function waitsForEvent(state: RunState, { last }: Scope): boolean {
  if (last?.status !== 'running' || last.refusal !== undefined) return false;
  if (last.lock?.status === 'waiting') return true;
  if (last.kind === 'wait') return last.own.started?.until === null && !last.own.signal && !last.own.ended;
  if (last.kind === 'workflow') {
    const { parked, moves, result } = last.own;
    return !result && !last.pending && parked?.moves === moves && !parked.held;
  }
  if (last.kind !== 'group') return state.decisions.get(last.pending ?? '')?.status === 'open';

  const { step, own } = last;
  if (own.exit || own.active.size === 0) return false;
  const hasOpenedAll = own.scopes.length === (step.loop ? own.items?.length : step.body.steps.length);
  if (step.independent) return hasOpenedAll && own.awake.size === 0;
  const isFull = hasOpenedAll || own.active.size >= (step.parallel ?? 1);
  return isFull && [...own.active].every((scope) => waitsForEvent(state, scope));
}
