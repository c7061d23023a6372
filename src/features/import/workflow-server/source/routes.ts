import type { Notes } from '../model/notes.ts';
import { allOf, type Condition, not, type Route } from '../model/source-workflow.ts';
import { readGuard } from './conditions.ts';
import type { Entry } from './entry.ts';
import { readDestination } from './fans.ts';
import { readId } from './ids.ts';
import type { Scope } from './scope.ts';

/** An activity's exits, bound by its row of the workflow's `graph`. */
export function readExits(activity: Entry, row: Entry, notes: Notes): NonNullable<Scope['exits']> {
  return new Map(
    activity
      .get('exits')
      .items()
      .map((exit) => {
        const id = exit.allowKeys('id label description when isDefault immediate', notes).get('id').text();
        const to = row.get(id);
        if (!to.given) throw exit.invalid(`The workflow's graph does not say where the exit "${id}" leads.`);
        return [id, { to: readDestination(to, notes), isImmediate: exit.get('immediate').flag() }];
      }),
  );
}

/** Decisions, then the transitions or exits that have a condition, then the default. */
export function readRoutes(activity: Entry, { exits, notes }: Scope): Route[] {
  const decided = activity
    .get('decisions')
    .items()
    .flatMap((decision) => readDecision(decision, notes));
  const transitions = activity
    .get('transitions')
    .items()
    .map((entry) => {
      entry.allowKeys('to condition when isDefault description', notes);
      return { to: readId(entry.get('to'), notes), ...readChoice(entry, notes) };
    });
  const named = activity
    .get('exits')
    .items()
    .map((exit, _, all) => {
      const choice = readChoice(exit, notes);
      const to = exits?.get(exit.get('id').text())?.to ?? '';
      return {
        ...choice,
        to,
        id: `exit-${readId(exit.get('id'), notes)}`,
        isDefault: choice.isDefault || (all.length === 1 && !choice.when),
      };
    });

  const fallback =
    [...transitions, ...named].find(({ isDefault }) => isDefault) ??
    [...transitions, ...decided].find(({ when }) => !when);
  const tried = [...decided, ...transitions, ...named].filter(({ when }) => when);
  for (const { at, to } of [...transitions, ...decided].filter((route) => !route.when && route.to !== fallback?.to)) {
    notes.add('no-effect', at, `The route to "${to}" has no condition, and the default is taken before it.`);
  }
  if (!fallback) return tried;
  if (fallback.when)
    notes.add(
      'no-effect',
      fallback.at,
      `The route to "${fallback.to}" is the default, so it is taken even if its condition is false.`,
    );
  while (tried.at(-1)?.to === fallback.to) tried.pop();
  return [...tried, { ...fallback, when: undefined }];
}

function readChoice(entry: Entry, notes: Notes): Pick<Route, 'when' | 'at'> & { isDefault: boolean } {
  return { when: readGuard(entry, notes), isDefault: entry.get('isDefault').flag(), at: entry.at };
}

/** A branch that names no activity leaves the choice to the transitions, and so rules out the branches after it. */
function readDecision(decision: Entry, notes: Notes): Route[] {
  const id = readId(decision.allowKeys('id name description branches', notes).get('id'), notes);
  const branches = decision
    .get('branches')
    .items()
    .map((branch) => {
      const target = branch
        .allowKeys('id label description condition when transitionTo isDefault', notes)
        .get('transitionTo').given;
      return { to: target && readId(target, notes), ...readChoice(branch, notes) };
    });
  const routes: Route[] = [];
  const ruledOut: Condition[] = [];
  for (const { to, when, at } of [
    ...branches.filter((branch) => branch.when),
    ...branches.filter((branch) => !branch.when),
  ]) {
    if (to) routes.push({ id, to, when: allOf(...ruledOut, when), at });
    else if (when) ruledOut.push(not(when));
  }
  if (routes.length === 0)
    notes.add('no-effect', decision.at, `No branch of the decision "${id}" leads anywhere, so it has no step.`);
  return routes;
}
