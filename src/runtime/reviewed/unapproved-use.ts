import { approvalsBefore } from '../../core/next/consent/approvals.ts';
import { approvalAt, hasConsentFor } from '../../core/next/consent/consent.ts';
import type { Visit } from '../../core/next/state.ts';
import { stepsThatAssumeConsent } from '../../core/workflow/after-consent.ts';
import { dependsOnAnswer, reviewingGates } from '../../core/workflow/data-flow.ts';
import { groupsAround } from '../../core/workflow/navigate.ts';
import type { CheckpointStep, Step } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { refersToReviewed } from './places.ts';
import { type Hashes, whyStaleOrUnreadable } from './stale-approvals.ts';
import type { Use } from './use.ts';

/**
 * Why a step of `finally` must not start, if it refers to reviewed content whose approval does not stand. Such a step
 * is skipped, since tidying up waits for nobody. The approvals of the runs above count too: `isBelowFinally` says
 * that `visit` is a `workflow` step, and that the one which wants to start is in its child's `finally`.
 */
export async function whySkipped(
  run: ActiveRun,
  visit: Visit,
  use: () => Use,
  isBelowFinally = false,
): Promise<string | undefined> {
  const { state } = run;
  const isInFinally = state.conclusion !== undefined;
  if (isInFinally && readsRunStatus(visit.step)) return undefined;
  const read: Hashes = new Map();
  for (const gate of isInFinally || isBelowFinally ? reviewingGates(state.workflow) : []) {
    const applies =
      gate.order < visit.step.order && !(isInFinally && dependsOnAnswer(state.workflow, visit.step, gate));
    const why = applies && refersToReviewed(run, visit, use(), gate) && (await whyNotApproved(run, visit, gate, read));
    if (why) {
      return `It refers to what "${gate.id}" reviews, which is not approved. ${why} To run it all the same, give it a "when" that reads run.status or the gate.`;
    }
  }
  return run.parent?.whySkipped(use, isInFinally || isBelowFinally);
}

function readsRunStatus(step: Step): boolean {
  return [step, ...groupsAround(step)].some(({ when }) =>
    when?.references.some(([root, field]) => root === 'run' && field === 'status'),
  );
}

async function whyNotApproved(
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
 * Records that a step is about to act on a consent that nobody has given, as after `reject: continue`. The workflow
 * asks for that, so the step runs. But a yes that comes later cannot cover it.
 */
export function recordUseWithoutConsent(run: ActiveRun, visit: Visit, use: () => Use): void {
  const { state, ledger } = run;
  for (const { consent: gate } of state.conclusion ? [] : state.workflow.outcomes) {
    if (!gate || state.usedWithoutConsent.has(gate)) continue;
    if (!stepsThatAssumeConsent(state.workflow, gate).has(visit.step) || hasConsentFor(state, visit, gate)) continue;
    if (!gate.reviews?.length || refersToReviewed(run, visit, use(), gate))
      ledger.stage({ type: 'content.used_without_consent', path: visit.path, gate: gate.address });
  }
}
