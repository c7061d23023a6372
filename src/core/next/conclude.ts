import { type Context, evaluateCondition } from '../expression/expression.ts';
import { evaluateAll } from '../expression/template.ts';
import { mapValues } from '../json/json.ts';
import type { Conclusion, Exit, OutcomeResult } from '../runs/run-events.ts';
import type { CheckpointStep, Outcome } from '../workflow/workflow.ts';
import { ifKnown, orElse, recordable } from './command.ts';
import { consentAt } from './consent/consent.ts';
import type { RunState, Visit } from './state.ts';

/** The approvals and checks that no longer match the content on disk when a run ends. */
export interface Stale {
  /** The answered gates whose content is no longer what was approved. */
  gates: ReadonlySet<Visit<CheckpointStep>>;
  /** The outcomes whose check depends on a step that ran on an older version of the content, each with the reason. */
  checks: ReadonlyMap<Outcome, string>;
}

/** Computes a run's result, before its `finally` steps. `exit` is set if the main list ended early. */
export function conclude(state: RunState, context: Context, exit: Exit | undefined, stale: Stale): Conclusion {
  const { workflow } = state;
  if (exit?.type === 'end' && exit.status === 'succeeded') {
    // The workflow stopped early as a success. Its outcomes do not apply, and an output that cannot be computed is
    // null.
    const outputs = mapValues(
      workflow.outputs,
      (output) => ifKnown(() => recordable(output.evaluate(context)))[0] ?? null,
    );
    return {
      status: 'succeeded',
      error: null,
      outputs,
      outcomes: workflow.outcomes.map(({ text }) => ({ text, met: null })),
    };
  }

  const outcomes = workflow.outcomes.map((outcome) => judge(state, context, outcome, stale));
  const failed = (error: string): Conclusion => ({ status: 'failed', error, outcomes, outputs: {} });
  if (exit?.type === 'end')
    return { status: exit.status, error: exit.reason, outcomes, outputs: {}, rejected: exit.rejected };
  const unmet = outcomes.find(({ met }) => met === false);
  if (unmet) return failed(`The outcome "${unmet.text}" is not met: ${unmet.reason}`);
  return orElse<Conclusion>(
    () => ({ status: 'succeeded', error: null, outcomes, outputs: recordable(evaluateAll(workflow.outputs, context)) }),
    (cause) => failed(`In "outputs": ${cause}`),
  );
}

function judge(state: RunState, context: Context, outcome: Outcome, stale: Stale): OutcomeResult {
  const { text, when, check, consent } = outcome;
  const unmet = (reason: string): OutcomeResult => ({ text, met: false, reason });
  return orElse(() => {
    if (when && !evaluateCondition(when, context))
      return { text, met: null, reason: 'Its condition is false, so it does not apply.' };
    if (!check && !consent) return { text, met: null, reason: 'It has no check or consent, so nothing verified it.' };
    const given = consent && consentAt(state, consent);
    if (given && 'whyNot' in given) return unmet(`${given.whyNot}.`);
    if (given?.answeredGates.some((gate) => stale.gates.has(gate)))
      return unmet(`what "${consent?.id}" approved has changed since.`);
    if (check && !evaluateCondition(check, context)) return unmet(`${check.source} is false.`);
    const outdated = stale.checks.get(outcome);
    if (outdated) return unmet(outdated);
    return given?.hasNoItems
      ? { text, met: null, reason: `No item went past "${consent?.id}", so it does not apply.` }
      : { text, met: true };
  }, unmet);
}
