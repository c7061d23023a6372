import type { Check, SourceFacts } from '../rules/rule.ts';
import type { Observation } from './baseline.ts';

/** Gives the rule for volume and values to the observations that have records. It is large, so it is loaded only for them. */
export async function withDriftRule(seen: Observation): Promise<Observation> {
  if (!seen.sources.some(({ profile }) => profile.tables)) return seen;
  return { ...seen, dataDrift: (await import('../rules/data-drift.ts')).dataDrift };
}

/**
 * Replaces that rule for a source with no records. If records turn into plain text, `schema-drift` reports it, and
 * their history is kept in case they return. If new code made the change, the history is dropped.
 */
export const withoutRecords: Check<SourceFacts, null> = ({ isCodeNew, isEmptied, profile }) =>
  isCodeNew && !isEmptied && profile.format === 'text' && profile.error === undefined
    ? { memory: null, alarms: [] }
    : undefined;
