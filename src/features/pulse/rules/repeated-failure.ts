import type { Check, StepFacts } from './rule.ts';

/** One or two failures may be a brief outage of something that the step uses. */
const RUNS_IN_A_ROW = 3;

/** The number of failed runs in a row. The last one's id is kept so that a retried run does not count twice. */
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
