import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs, outsideData } from '../support/needs.ts';
import { project, REPOSITORY, type TestProject } from '../support/project.ts';
import { HAS_SANDBOX } from '../support/sandbox.ts';
import { answerOpen } from '../support/steps.ts';

const EXAMPLES = join(REPOSITORY, 'examples');

/** What an example's workflow must be given, by its name. Any other runs as it stands. */
const INPUTS: Record<string, (p: TestProject) => string[]> = {
  releases: () => ['-i', 'version=1.0.1'],
  regions(p) {
    const rows = (day: string) => Array(21).fill(`${day}T17:00:00,ITA,100,10,30\n`).join('');
    for (const day of ['2020-03-19', '2020-03-20'])
      p.write({ [`../made-up/${day}.csv`]: `data,stato,totale_casi,deceduti,totale_ospedalizzati\n${rows(day)}` });
    return ['-i', `source=${p.path('../made-up')}`, '-i', 'to=2020-03-20'];
  },
};

function copyOf(example: string) {
  const p = project();
  cpSync(join(EXAMPLES, example), p.root, { recursive: true, filter: (path) => !path.endsWith('.countersign') });
  return p;
}

test.for(readdirSync(EXAMPLES))('every workflow of the example %s has tests, and they pass', async (name, context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = copyOf(name);

  const results = await p.json('test');

  expect(results.flatMap(({ problems, warnings }) => [...problems, ...warnings])).toEqual([]);
  expect([...new Set(results.map(({ workflow }) => workflow))]).toEqual(readdirSync(p.path('workflows')));
});

test('a new project has a test, which passes', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = project();
  await p.cli('init');

  expect(await p.json('test')).toMatchObject([{ workflow: 'hello', passed: true }]);
});

// Those that name an agent are run against a scripted one, beside the tests of agents and of upgrades. The one that
// names groups of approvers is run by the test of its guide.
test.for(readdirSync(EXAMPLES))(
  'the example %s validates, and if it needs nobody else, runs to success',
  async (name) => {
    const p = copyOf(name);
    const workflows = readdirSync(p.path('workflows'));

    expect(workflows).not.toEqual([]);
    expect(await p.json('validate')).toEqual([]);
    if (p.exists('countersign.yaml') && /^(agents|groups):/m.test(p.read('countersign.yaml'))) return;

    for (const workflow of workflows) {
      const { id, status } = await p.json('run', workflow, ...(INPUTS[workflow]?.(p) ?? []));
      if (status === 'waiting') await answerOpen(p, 'approve');
      const run = await p.json('show', id);
      expect(run).toMatchObject({ status: 'succeeded' });
      expect(run.outcomes.filter(({ met }) => !met)).toEqual([]);
    }
  },
);

test('the daily-feed example fetches, checks and summarises real days, across a change of columns', async (context) => {
  const source = `source=${outsideData(context, 'italy-regions/days')}`;
  const p = copyOf('daily-feed');

  const run = await p.json('run', 'regions', '-i', source, '-i', 'from=2020-03-28', '-i', 'to=2020-04-06');

  expect(run).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
  const summary = p.read(run.steps.at(-1).dir, 'summary.md');
  expect(summary).toContain('Days checked: 10');
  expect(summary).toContain('Cases by the last day: 132,547');
  expect(summary).toContain('Deaths by the last day: 16,523');
});
