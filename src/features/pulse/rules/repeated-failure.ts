import type { Check, StepFacts } from './rule.ts';

const RUNS_IN_A_ROW = 3;

/** The failed runs in a row, and the last of them: `retry` does not make one run two. */
type Memory = { runs: number; last: string } | null;

/** The step fails run after run. It is `low`, since a failed run has a notice of its own. */
export const repeatedFailure: Check<StepFacts, Memory> = ({ run, error, ignoredChecks }, known) => {
  if (error === null || ignoredChecks.length > 0) return { memory: null, alarms: [] };
  const runs = (known?.runs ?? 0) + (known?.last === run ? 0 : 1);
  const memory = { runs, last: run };
  if (runs < RUNS_IN_A_ROW) return { memory, alarms: [] };
  const message = `The step has failed in ${runs} runs in a row. The last time: ${error}`;
  const advice = 'Read its logs: trying again is not mending it.';
  return { memory, alarms: [{ severity: 'low', message, advice, after: error, lag: runs - 1 }] };
};
