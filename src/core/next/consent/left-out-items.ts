import { isConsentOfPerson } from '../../decisions/decision.ts';
import { stepsThatAssumeConsent } from '../../workflow/after-consent.ts';
import { approves } from '../../workflow/gate-options.ts';
import { contains } from '../../workflow/navigate.ts';
import { isTask } from '../../workflow/step-kinds.ts';
import type { CheckpointStep } from '../../workflow/workflow.ts';
import { type Item, isItem, itemsAround } from '../items.ts';
import { expandGroupVisit } from '../lookup.ts';
import { isAnsweredWith, type RunState, type Scope, scopesAround, type Visit } from '../state.ts';

type Gate = Visit<CheckpointStep>;

/**
 * Whether an independent item went past a gate inside it. A consent is about those items only. The others were
 * rejected, or failed or stopped before the gate, and their content has no approval.
 */
export function wentPast({ workflow }: RunState, item: Scope, gate: CheckpointStep): boolean {
  if (!item.exit && item.cursor >= item.end) return true;
  const visits = visitsIn(item);
  const gates = visits.filter((visit): visit is Gate => visit.step === gate);
  if (gates.some(({ own }) => isAnsweredWith(gate, own.answer, approves))) return true;
  // A person may take back their consent when they are asked again, and what ran before that had their consent. Steps
  // may also have run on an approval that was not a person's, and a later rejection does not make up for that.
  const earlier = gates.flatMap(withEarlierVisits).filter(({ scope }) => [...scopesAround(scope)].includes(item));
  const approvals = earlier.flatMap(({ own }) => own.approval ?? []);
  if (approvals.some((given) => isAnsweredWith(gate, given, approves) && !isConsentOfPerson(given))) return true;
  if (earlier.some(({ own }) => own.answer)) return false;
  const assuming = stepsThatAssumeConsent(workflow, gate);
  return visits.some((visit) => assuming.has(visit.step) && hasActed(visit));
}

function withEarlierVisits(gate: Gate): Gate[] {
  const visits = [gate];
  for (const { previous } of visits) if (previous?.kind === 'checkpoint') visits.push(previous);
  return visits;
}

/** Whether a scope lies in an item that did not go past a gate, other than the item of the visit that asks. */
export function isLeftOut(state: RunState, scope: Scope, gate: CheckpointStep, from: Visit): boolean {
  return itemsAround(scope).some(
    (item) =>
      contains(item.group.step, gate) && ![...scopesAround(from.scope)].includes(item) && !wentPast(state, item, gate),
  );
}

/** The items that did not go past a gate, in the loops that a visit comes after. */
export function leftOutItems(state: RunState, gate: CheckpointStep, from: Visit): Item[] {
  const search = ({ visits }: Scope): Item[] =>
    [...visits.values()]
      .flatMap((visit) =>
        visit.kind === 'group' && contains(visit.step, gate) && !contains(visit.step, from.step)
          ? visit.own.scopes
          : [],
      )
      .flatMap((scope) => (isItem(scope) && !wentPast(state, scope, gate) ? scope : search(scope)));
  return [...new Set([...scopesAround(from.scope), state.main])].flatMap(search);
}

/** The latest visits in a scope, at every depth, other than those of groups. */
export function visitsIn(scope: Scope): Visit[] {
  return [...scope.visits.values()].flatMap(expandGroupVisit);
}

function hasActed(visit: Visit): boolean {
  return isTask(visit) ? visit.own.attempts.length > 0 : visit.kind === 'workflow' && visit.own.run !== undefined;
}
