import { bundle } from './jobs/bundle.mjs';
import { median, node, project, scaled } from './support.mjs';

const RUNS = scaled(10_000, 125);
const TARGET_MS = 20;
/** Two medians of the same work differ by this much. */
const SAME = 1.15;

/** What profiling and reviewing add to a run that reads a CSV file of 25 rows and prints JSON. */
export default async function pulseCost() {
  const step = { run: `awk -F, '{ n += $3 } END { print "{\\"total\\": " n "}" }' feed.csv` };
  const metrics = { total: { value: 'self.json.total', goal: 'up' } };
  const costs = (runs) => {
    const files = {
      'countersign.yaml': 'sandbox: off',
      'workflows/small/workflow.yaml': { steps: [{ ...step, metrics }] },
    };
    return JSON.parse(node([program, runs], project(files)).stdout);
  };
  const program = await bundle('pulse-cost');
  const typical = (runs) => ({ ms: median(runs.map(({ ms }) => ms)), cpuMs: median(runs.map(({ cpuMs }) => cpuMs)) });
  const cold = typical(Array.from({ length: 5 }, () => costs(1)[0]));
  const all = costs(RUNS);
  const [early, late] = [typical(all.slice(75, 125)), typical(all.slice(-50))];
  const within = (name, { ms, cpuMs }) => ({
    name,
    figure: `${ms.toFixed(1)} ms (${cpuMs.toFixed(1)} ms of processor time)`,
    target: `under ${TARGET_MS} ms`,
    met: ms < TARGET_MS,
  });
  return [
    within("Pulse's share of a small run, the first in its process", cold),
    within("Pulse's share of the 100th run", early),
    {
      name: `Pulse's share of run ${RUNS.toLocaleString('en-US')}`,
      figure: `${late.ms.toFixed(1)} ms`,
      target: 'no more than of the 100th, within 15%',
      met: late.ms <= early.ms * SAME,
    },
  ];
}
