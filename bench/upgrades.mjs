import { CLI, node, project, scaled } from './support.mjs';

const FLEET = scaled(100);
const RUNGS = 4;
const LONG_LADDER = 40;
const TRIGGERS = scaled(30);

function ladder(rungs) {
  const files = Array.from({ length: rungs }, (_, from) => [
    `upgrades/${from + 1}.yaml`,
    {
      from: `1.${from}`,
      to: `1.${from + 1}`,
      steps: [{ run: `mv notes-${from}.txt notes-${from + 1}.txt` }],
      verify: [{ absent: `notes-${from}.txt` }, { run: `test -s notes-${from + 1}.txt` }],
    },
  ]);
  return Object.fromEntries(files);
}

const workflow = (name, rung) => ({
  [`workflows/${name}/workflow.yaml`]: { contract: `1.${rung}`, steps: [{ run: 'true' }] },
  [`workflows/${name}/notes-${rung}.txt`]: 'notes',
});

/**
 * What a trigger pays when nothing is owed: the time from a run's creation to its first step, by its own journal, less
 * the same in a project with no ladder. Each trigger is a new process, so the code is as cold as a user's.
 */
function preflight() {
  const roots = [
    project({ 'workflows/main/workflow.yaml': { steps: [{ run: 'true' }] } }),
    project({ ...ladder(LONG_LADDER), ...workflow('main', LONG_LADDER) }),
  ];
  const totals = [0, 0];
  for (let round = 0; round <= TRIGGERS; round++) {
    for (const [index, root] of roots.entries()) {
      const { created_at, steps } = JSON.parse(node([CLI, 'run', 'main', '--json'], root).stdout);
      // The first trigger verifies the contract, and is not counted.
      if (round > 0) totals[index] += Date.parse(steps[0].started_at) - Date.parse(created_at);
    }
  }
  const ms = (totals[1] - totals[0]) / TRIGGERS;
  return {
    name: `the preflight of a workflow that owes none of ${LONG_LADDER} rungs`,
    figure: `${ms.toFixed(1)} ms`,
    target: 'under 5 ms',
    met: ms < 5,
  };
}

function climb(size) {
  const fleet = Array.from({ length: size }, (_, index) => workflow(`w${index}`, 0));
  const { ms, stdout } = node([CLI, 'upgrade', '--all', '--json'], project(Object.assign(ladder(RUNGS), ...fleet)));
  const applied = JSON.parse(stdout).flatMap(({ upgrades }) => upgrades.filter(({ result }) => result === 'applied'));
  if (applied.length !== size * RUNGS) throw new Error(`Only ${applied.length} of ${size * RUNGS} rungs were applied.`);
  return ms;
}

function fleet() {
  const quarter = Math.ceil(FLEET / 4);
  const [few, many] = [climb(quarter), climb(FLEET)];
  const growth = many / FLEET / (few / quarter);
  return {
    name: `${FLEET} workflows climbing ${RUNGS} scripted rungs, against ${quarter}`,
    figure: `${growth.toFixed(2)}× the time for each (${(many / 1000).toFixed(1)} s against ${(few / 1000).toFixed(1)} s)`,
    target: 'at most 1.25×',
    met: growth <= 1.25,
  };
}

export default function upgrades() {
  return [preflight(), fleet()];
}
