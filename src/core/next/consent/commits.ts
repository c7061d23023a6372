import type { ApprovedCommit } from '../../checkout/commit.ts';
import type { Decision } from '../../decisions/decision.ts';
import { approves } from '../../workflow/gate-options.ts';
import type { CheckpointStep } from '../../workflow/workflow.ts';
import { isAnsweredWith, type RunState, type Visit } from '../state.ts';

type Gate = Visit<CheckpointStep>;

/** The gate whose answer a visit is about to act on, if that answer approved a checkout that has no commit yet. */
export function gateToCommit({ visits }: RunState, answered: Decision | undefined): Gate | undefined {
  if (answered?.kind !== 'checkpoint') return undefined;
  const gate = visits.get(answered.renews?.gate ?? answered.path);
  if (gate?.kind !== 'checkpoint' || commitsOf(gate).length > 0) return undefined;
  const { answer } = gate.own;
  const hasCheckout = answer?.content.some((item) => item.type === 'git' && item.draft);
  return hasCheckout && isAnsweredWith(gate.step, answer, approves) ? gate : undefined;
}

/** The commits of a gate's latest answer. There are none unless that answer approved a checkout. */
export function commitsOf({ own: { answer, committed } }: Gate): ApprovedCommit[] {
  return committed && committed.decision === answer?.id ? committed.commits : [];
}
