import type { Context } from '../../../core/expression/expression.ts';
import { conclude } from '../../../core/next/conclude.ts';
import type { Visit } from '../../../core/next/state.ts';
import type { Conclusion, Exit } from '../../../core/runs/run-events.ts';
import type { CheckpointStep, Outcome } from '../../../core/workflow/workflow.ts';
import type { Hashes } from '../../reviewed/stale-approvals.ts';
import type { ActiveRun } from '../active-run.ts';

/** Computes a run's result against the content that is now on disk. Undefined if a check has to run again first. */
export async function conclusionOf(run: ActiveRun, exit: Exit | undefined): Promise<Conclusion | undefined> {
  const { state } = run;
  const { outcomes } = state.workflow;
  const context = (): Context => run.context({ scope: state.main });
  if (outcomes.length === 0) return conclude(state, context(), exit, { gates: new Set(), checks: new Map() });

  const { outdatedChecks, startRechecks } = await import('../../reviewed/outdated-checks.ts');
  const { whyStaleOrUnreadable } = await import('../../reviewed/stale-approvals.ts');
  if (!exit && (await startRechecks(run))) return undefined;

  const gates = new Set<Visit<CheckpointStep>>();
  const read: Hashes = new Map();
  for (const gate of state.gates.values()) {
    const isNeeded = gate.own.approval && outcomes.some(({ consent }) => consent === gate.step);
    if (isNeeded && (await whyStaleOrUnreadable(run, gate, read, 'end'))) gates.add(gate);
  }
  const checks = new Map<Outcome, string>();
  for (const outcome of outcomes) {
    const [outdated] = outcome.check ? await outdatedChecks(run, outcome.check) : [];
    if (!outdated) continue;
    const { visit, reason, obstacle = 'the run has ended' } = outdated;
    checks.set(outcome, `"${visit.step.id}" ran on other content: ${reason}. It was not run again, since ${obstacle}.`);
  }
  return conclude(state, context(), exit, { gates, checks });
}
