import type { Check, SourceFacts } from '../rules/rule.ts';
import type { Observation } from './baseline.ts';

/** Gives the rule for volume and values to the observations that have records. It is large, so it is loaded only for them. */
export async function withDriftRule(seen: Observation): Promise<Observation> {
  if (!seen.sources.some(({ profile }) => profile.tables)) return seen;
  return { ...seen, dataDrift: (await import('../rules/data-drift.ts')).dataDrift };
}

/**
 * Stands in for that rule where a source has no records. Records that turn into plain text are `schema-drift`'s to report,
 * and their history is kept for their return, unless new code has made the change.
 */
export const withoutRecords: Check<SourceFacts, null> = ({ isCodeNew, isEmptied, profile }) =>
  isCodeNew && !isEmptied && profile.format === 'text' && profile.error === undefined
    ? { memory: null, alarms: [] }
    : undefined;
