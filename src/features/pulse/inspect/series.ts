import { sha256 } from '../../../core/hash.ts';
import { canonicalJson, type Json } from '../../../core/json/json.ts';
import { type RunState, scopesAround, type Visit } from '../../../core/next/state.ts';

import type { SeriesParts } from './attempt-profile.ts';

const DATE = /(?<!\d)(?:19|20)\d\d[-/]?(?:0[1-9]|1[0-2])[-/]?[0-3]\d(?!\d)/;

/** The item of each `for_each` around a visit, innermost first. */
export function itemsAround({ scope }: Visit): Json[] {
  return [...scopesAround(scope)].flatMap(({ group, index }) => group?.own.items?.slice(index, index + 1) ?? []);
}

/** Names the history that a visit belongs to: one for each step, loop item and set of run inputs. A rename keeps it. */
export function seriesOf({ created }: RunState, visit: Visit, firstName = created.workflow): string {
  const identity = [firstName, visit.step.address, itemsAround(visit), created.inputs];
  return sha256(canonicalJson(identity)).slice(0, 24);
}

/** Undefined if the step has only one history. */
export function seriesPartsOf(
  { created }: RunState,
  visit: Visit,
  firstName = created.workflow,
): SeriesParts | undefined {
  const parts = [
    ...Object.entries(created.inputs).map(([name, value]) => [`inputs.${name}`, value] as const),
    ...itemsAround(visit).map((item, depth) => [`item.${depth}`, item] as const),
  ];
  if (parts.length === 0) return undefined;
  const hashOf = (value: unknown): string => sha256(canonicalJson(value));
  return {
    step: hashOf([firstName, visit.step.address]).slice(0, 24),
    values: Object.fromEntries(parts.map(([name, value]) => [name, hashOf(value).slice(0, 8)])),
    dated: parts.flatMap(([name, value]) => (typeof value !== 'object' && DATE.test(`${value}`) ? name : [])),
  };
}
