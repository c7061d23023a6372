import { approvalsBefore } from '../../core/next/consent/approvals.ts';
import { approvalAt, hasConsentFor } from '../../core/next/consent/consent.ts';
import type { Visit } from '../../core/next/state.ts';
import { stepsThatAssumeConsent } from '../../core/workflow/after-consent.ts';
import { dependsOnAnswer, reviewingGates } from '../../core/workflow/data-flow.ts';
import { groupsAround } from '../../core/workflow/navigate.ts';
import type { CheckpointStep, Step } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { usesLeftOutItem } from './left-out-use.ts';
import { refersToReviewed } from './places.ts';
import { type Hashes, whyStaleOrUnreadable } from './stale-approvals.ts';
import type { Use } from './use.ts';

/**
 * Why a `finally` step must be skipped: it refers to reviewed content that has no valid approval. The gate is not asked
 * again, because clean-up must not wait for a person. The approvals of ancestor runs count too. For those,
 * `isBelowFinally` is set, and `visit` is the `workflow` step whose child has the `finally` step.
 */
export async function whySkipped(
  run: ActiveRun,
  visit: Visit,
  use: () => Use,
  isBelowFinally = false,
): Promise<string | undefined> {
  const isInFinally = run.state.conclusion !== undefined;
  if (ignoresGates(run, visit)) return undefined;
  const read: Hashes = new Map();
  for (const gate of isInFinally || isBelowFinally ? gatesOver(run, visit) : []) {
    const why = usesLeftOutItem(run, visit, use, gate)
      ? 'An item did not go past the gate.'
      : refersToReviewed(run, visit, use(), gate) && (await whyNotApproved(run, visit, gate, read));
    if (why) {
      return `It refers to what "${gate.id}" reviews, which is not approved. ${why} To run it all the same, give it a "when" that reads run.status or the gate.`;
    }
  }
  return run.parent?.whySkipped(use, isInFinally || isBelowFinally);
}

/** Whether a step is in `finally` and asks to run whatever the gates said. */
export function ignoresGates({ state }: ActiveRun, { step }: Visit): boolean {
  return state.conclusion !== undefined && readsRunStatus(step);
}

/** The gates whose approval a clean-up step needs before it may use what they review. */
export function gatesOver({ state }: ActiveRun, { step }: Visit): CheckpointStep[] {
  return reviewingGates(state.workflow).filter(
    (gate) => gate.order < step.order && !(state.conclusion && dependsOnAnswer(state.workflow, step, gate)),
  );
}

function readsRunStatus(step: Step): boolean {
  return [step, ...groupsAround(step)].some(({ when }) =>
    when?.references.some(([root, field]) => root === 'run' && field === 'status'),
  );
}

export async function whyNotApproved(
  run: ActiveRun,
  visit: Visit,
  gate: CheckpointStep,
  read: Hashes,
): Promise<string | undefined> {
  const { state } = run;
  const verdict = state.conclusion
    ? approvalAt(state, gate)
    : { answeredGates: approvalsBefore(state, visit).filter(({ step }) => step === gate) };
  if ('whyNot' in verdict) return `The gate ${verdict.whyNot}.`;
  for (const answered of verdict.answeredGates) {
    const change = await whyStaleOrUnreadable(run, answered, read, 'finally');
    if (change) return change;
  }
  return undefined;
}

/**
 * Records that a step which assumes consent is about to run without it, as after a "reject" option that continues. The
 * workflow asks for this, so the step runs, but a later consent cannot cover it.
 */
export function recordUseWithoutConsent(run: ActiveRun, visit: Visit, use: () => Use): void {
  const { state, ledger } = run;
  for (const { consent: gate } of state.conclusion ? [] : state.workflow.outcomes) {
    if (!gate || state.usedWithoutConsent.has(gate)) continue;
    if (!stepsThatAssumeConsent(state.workflow, gate).has(visit.step)) continue;
    const lacksConsent = hasConsentFor(state, visit, gate)
      ? usesLeftOutItem(run, visit, use, gate)
      : !gate.reviews?.length || refersToReviewed(run, visit, use(), gate);
    if (lacksConsent) ledger.stage({ type: 'content.used_without_consent', path: visit.path, gate: gate.address });
  }
}
