import { sha256 } from '../../../core/hash.ts';
import { type Json, sortKeys } from '../../../core/json/json.ts';
import { type RunState, scopesAround, type Visit } from '../../../core/next/state.ts';

/** The item of each `for_each` around a visit, innermost first. */
export function itemsAround({ scope }: Visit): Json[] {
  return [...scopesAround(scope)].flatMap(({ group, index }) => group?.own.items?.slice(index, index + 1) ?? []);
}

/** Names the history that a visit belongs to: one for each step, loop item and set of run inputs. A rename keeps it. */
export function seriesOf({ created }: RunState, visit: Visit, firstName = created.workflow): string {
  const identity = [firstName, visit.step.address, itemsAround(visit), created.inputs];
  return sha256(JSON.stringify(identity, sortKeys)).slice(0, 24);
}
