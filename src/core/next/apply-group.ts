import type { Recorded } from '../journal/events.ts';
import type { Json } from '../json/json.ts';
import { spelledJson } from '../json/spelling.ts';
import type { ItemResult } from '../runs/items.ts';
import type { GroupStep } from '../workflow/workflow.ts';
import { groupScope, isBranch, type RunState, type Scope, type Visit } from './state.ts';

/** Applies an event about a group's scopes: its passes, its loop items or its parallel branches. */
export function applyToGroup(state: RunState, group: Visit<GroupStep>, event: Recorded): void {
  if (event.type === 'loop.listed') listItems(state, group, event.items);
  if (event.type === 'scope.opened') openScope(state, group, event.index);
  if (event.type === 'item.finished') finishItem(group, event);
}

function listItems(state: RunState, group: Visit<GroupStep>, items: Json[]): void {
  group.own.items = items;
  group.own.identities = identify(state, items);
  state.gates.forgetUnlistedItems(group);
}

/** Gives each loop item a number that depends on its value. Equal items in one list are told apart by their order. */
function identify({ identities }: RunState, items: Json[]): number[] {
  const seen = new Map<string, number>();
  return items.map((item) => {
    const text = spelledJson(item);
    seen.set(text, (seen.get(text) ?? 0) + 1);
    const key = `${seen.get(text)} ${text}`;
    if (!identities.has(key)) identities.set(key, identities.size);
    return identities.get(key) as number;
  });
}

function openScope(state: RunState, group: Visit<GroupStep>, index: number): void {
  const scope = groupScope(group, index);
  if (isBranch(scope)) Object.assign(scope, { cursor: index, end: index + 1 });
  state.scopes.set(scope.key, scope);
  group.own.scopes.push(scope);
  group.own.active.add(scope);
  if (group.step.independent) group.own.awake.add(scope);
}

function finishItem({ own }: Visit<GroupStep>, result: ItemResult & { index: number }): void {
  const item = own.scopes[result.index] as Scope;
  item.result = result;
  own.active.delete(item);
  own.awake.delete(item);
}
