import type { Groups } from '../../access/people.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import { mayReview } from '../step-kinds.ts';

/**
 * The rules about gates, outcomes and checkouts. They are loaded only for a workflow that has one of those, or
 * an expression, which might read a field that only they have.
 */
export async function reviewRules(compiled: Compiled, groups: Groups): Promise<Complaint[]> {
  if (!mayReview(compiled.workflow) && compiled.reader.uses.length === 0) return [];
  const { gateRules } = await import('./gates.ts');
  const { gateInputRules } = await import('./gate-inputs.ts');
  const { approverRules } = await import('./approvers.ts');
  const { checkoutRules } = await import('./checkouts.ts');
  return [
    ...gateRules(compiled),
    ...gateInputRules(compiled),
    ...approverRules(compiled, groups),
    ...checkoutRules(compiled),
  ];
}
