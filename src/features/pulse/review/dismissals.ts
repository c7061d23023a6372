import type { FaultState, Finding, Rule } from '../model/finding.ts';
import type { FieldType } from '../profile/profile.ts';
import { WORSE_BY } from '../rules/outcome-decline.ts';
import { withoutNumbers } from '../rules/rule.ts';

const TYPES = new Set<string>(['number', 'text', 'time', 'boolean', 'object', 'list'] satisfies FieldType[]);

/** Whether a finding is dismissed, with a state like this one among those that a person accepted. */
export function isAccepted(finding: Finding | undefined, state: FaultState): boolean {
  if (finding?.status !== 'dismissed') return false;
  // Each stall is at different content, so a dismissal covers only the stall that was dismissed.
  if (finding.rule === 'stale-source' || finding.rule === 'unchanged-output') return false;
  return (finding.accepted ?? [finding]).some((accepted) => isSameState(finding.rule, accepted, state));
}

/** Whether a rule's later alarm is about the same fault as an earlier one, although its counts have moved. */
export function isSameState(rule: Rule, earlier: FaultState, { before, after: now = '' }: FaultState): boolean {
  const { after = '' } = earlier;
  switch (rule) {
    case 'schema-drift':
      // A lost field is lost, whatever it seems to be called now.
      return after === now || (before === earlier.before && !TYPES.has(after) && !TYPES.has(now));
    case 'field-drift':
      return withoutRows(after) === withoutRows(now);
    case 'volume-drift':
    case 'value-drift':
      return withoutNumbers(after) === withoutNumbers(now) && isNear(lastNumberIn(after), lastNumberIn(now));
    case 'outcome-decline':
      return Math.sign(Number(after) - Number(earlier.before)) * (Number(now) - Number(after)) <= slack(after);
    case 'outcome-flat':
      return Math.abs(Number(now) - Number(after)) <= slack(after);
    case 'stale-source':
    case 'unchanged-output':
      return true;
    default:
      return withoutNumbers(after) === withoutNumbers(now);
  }
}

function withoutRows(state: string): string {
  return state.replace(/ in (all|\d+ of) \d+ rows$/, '');
}

function slack(level: string): number {
  return Math.abs(Number(level)) * WORSE_BY;
}

function lastNumberIn(state: string): number {
  return Number(/: (-?[\d,.]+)%?$/.exec(state)?.[1]?.replaceAll(',', '') ?? 0);
}

function isNear(accepted: number, now: number): boolean {
  return Math.abs(now - accepted) <= Math.max(Math.abs(accepted), Math.abs(now)) * WORSE_BY;
}
