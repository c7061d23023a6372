import { type Finding, MODULE_OF, type Module } from './finding.ts';
import type { Goals } from './goals.ts';

export interface Verdict {
  answer: 'yes' | 'no' | 'doubtful' | 'unknown';
  reason: string;
}

type Grounds = Goals & { hasReview: boolean; learning: { runs: number; summary: string } | null };

/** With one run in a step's history, no rule has compared anything, and a yes would rest on the exit code alone. */
const RUNS_TO_COMPARE = 2;

/**
 * Two questions, one for each module, so that a workflow that runs without fault and has stopped doing any good
 * does not look healthy. `findings` are the unresolved ones, and `recent` the latest runs' statuses, newest first.
 */
export function verdictsOn(
  findings: Finding[],
  recent: string[],
  grounds: Grounds,
): { runs_correctly: Verdict; meets_goal: Verdict } {
  const against = (module: Module): Verdict | undefined => {
    const own = findings.filter(({ rule }) => MODULE_OF[rule] === module);
    const grave = own.find(({ severity, rule }) => severity === 'high' || rule === 'outcome-flat');
    const first = grave ?? own[0];
    return first && { answer: grave ? 'no' : 'doubtful', reason: first.message };
  };
  const last = recent.find((status) => ['succeeded', 'failed', 'blocked', 'stopped'].includes(status));
  const bug = against('bug_review');
  const ending = lastRunVerdict(last);
  const { learning } = grounds;
  const qualified = (verdict: Verdict): Verdict => {
    if (verdict.answer !== 'yes' || !learning) return verdict;
    return learning.runs < RUNS_TO_COMPARE
      ? { answer: 'unknown', reason: `Its data has no earlier run to be compared with. Pulse is ${learning.summary}.` }
      : { ...verdict, reason: `${verdict.reason} Pulse is ${learning.summary}.` };
  };
  return {
    runs_correctly: bug && (bug.answer === 'no' || ending.answer !== 'no') ? bug : qualified(ending),
    meets_goal: against('strategy_auditor') ?? qualified(goalVerdict(recent, last, grounds)),
  };
}

function lastRunVerdict(status: string | undefined): Verdict {
  if (status === undefined) return { answer: 'unknown', reason: 'No run has come far enough to tell.' };
  if (status === 'failed') return { answer: 'no', reason: 'Its last finished run failed.' };
  if (status === 'blocked') return { answer: 'no', reason: 'Its last finished run was blocked.' };
  return { answer: 'yes', reason: 'Its last finished run did not fail, and nothing shows a hidden fault.' };
}

/** Judges the goal when no finding speaks against it. The absence of drift alone does not show that the goal is met. */
function goalVerdict(
  recent: string[],
  last: string | undefined,
  { hasMetric, hasOutcome, hasReview }: Grounds,
): Verdict {
  const unknown = (reason: string): Verdict => ({ answer: 'unknown', reason });
  if (!hasMetric && !hasOutcome && !hasReview)
    return unknown('It has no metric with a goal, checked outcome or review to judge by.');
  if (recent.filter((status) => status === 'succeeded').length < 2)
    return unknown('It has too few recent successful runs to compare.');
  if (hasOutcome && last !== 'succeeded') return unknown('Its last finished run did not reach its outcomes.');
  const reasons = [
    hasOutcome && 'no outcome of its last run is unmet',
    hasMetric && 'no metric has fallen or stalled',
    hasReview && 'its reviewer has found nothing',
  ];
  return {
    answer: 'yes',
    reason: `No drift has been found in its data, and ${reasons.filter(Boolean).join(', and ')}.`,
  };
}
