import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outsideData } from '../support/needs.ts';
import { project, REPOSITORY } from '../support/project.ts';

test('the daily-feed example fetches, checks and summarises real days, across a change of columns', async (context) => {
  const source = `source=${outsideData(context, 'italy-regions/days')}`;
  const p = project();
  cpSync(join(REPOSITORY, 'examples', 'daily-feed'), p.root, { recursive: true });

  const run = await p.json('run', 'regions', '-i', source, '-i', 'from=2020-03-28', '-i', 'to=2020-04-06');

  expect(run).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
  const summary = p.read(run.steps.at(-1).dir, 'summary.md');
  expect(summary).toContain('Days checked: 10');
  expect(summary).toContain('Cases by the last day: 132,547');
  expect(summary).toContain('Deaths by the last day: 16,523');
});
