import { expect, test } from 'vitest';
import { runs } from '../../../src/app/lists/lists.ts';
import { continueRun } from '../../../src/app/runs/continue-run.ts';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { dismiss } from '../../../src/features/pulse/operations/findings.ts';
import { moveFinding } from '../../../src/features/pulse/store/record-findings.ts';
import { CLI, workflow } from '../../support/project.ts';
import { sqliteTest } from '../../support/stores.ts';
import { daily, feed, PERSON, renamed, SUM, TOTAL } from './support.ts';

const drifted = (day) => feed(day, renamed);

test('drift that lasts 50 runs is one finding; it clears and resolves, and returns and reopens', async () => {
  const { p, days, findings } = await daily(SUM, TOTAL, { notify: [{ command: './page.sh' }] });
  p.write({ 'page.sh': `#!/bin/sh\n{ tr -d '\\n'; echo; } >> "$(dirname "$0")/pages"\n` });
  await days(12, feed);

  const first = await days(1, drifted);
  const last = await days(49, drifted);
  const [{ id }] = await findings();
  expect(await findings()).toMatchObject([{ status: 'open', count: 50, first_run: first.id, last_run: last.id }]);
  expect(p.read('pages').trim().split('\n')).toEqual([expect.stringContaining(id)]);

  const clean = await days(1, feed);
  expect(await findings()).toMatchObject([{ id, status: 'resolved' }]);
  expect(clean.pulse).toMatchObject({ findings: [], resolved: [{ id }] });
  expect(await p.json('findings')).toEqual([]);

  const again = await days(1, drifted);
  expect(await findings()).toMatchObject([{ id, status: 'open', first_run: again.id }]);
  expect(await p.json('show', id)).toMatchObject({
    reopened: 'The fault came back after it had been resolved.',
    history: [{ run: first.id }, { status: 'resolved' }, { run: again.id }],
  });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('an acknowledged finding is still counted, and still resolves', async () => {
  const { p, days, findings } = await daily(SUM, TOTAL);
  await days(1, feed);
  const { pulse } = await days(1, drifted);

  expect(await p.json('ack', pulse.findings[0].id, '--note', 'Told them')).toMatchObject({
    status: 'acknowledged',
    note: 'Told them',
    moved_by: { kind: 'person' },
  });
  await days(1, drifted);
  expect(await findings()).toMatchObject([{ status: 'acknowledged', count: 2 }]);
  await days(1, feed);
  expect(await findings()).toMatchObject([{ status: 'resolved' }]);
  expect(await p.cli('ack', pulse.findings[0].id)).toMatchObject({ code: 5 });
});

test('dismissing makes one field the baseline, symptoms and all, and it stays dismissed', async () => {
  const { p, days, findings, brief } = await daily({ id: 'copy', run: 'cat feed.csv' });
  const both = (day) => feed(day, ({ sku, price, stock }) => ({ sku, unit_cost: price, units: stock }));
  await days(2, feed);
  await days(1, both);

  await p.cli('dismiss', (await findings()).find(({ subject }) => subject === 'feed.csv:price').id);
  await days(2, both);
  expect(await brief()).toEqual(['schema-drift feed.csv:price dismissed', 'schema-drift feed.csv:stock open']);

  await days(1, (day) => feed(day, (row) => ({ ...row, unit_cost: row.price })));
  await days(1, drifted);
  expect(await brief()).toEqual(['schema-drift feed.csv:price dismissed', 'schema-drift feed.csv:stock resolved']);

  await days(1, (day) => feed(day, ({ sku, stock }) => ({ sku, stock })));
  expect(await brief()).toContain('schema-drift feed.csv:unit_cost open');
});

test('neither a step nor an agent can dismiss a finding', async () => {
  const quiet = { id: 'quiet', when: 'inputs.id != ""', run: `! "${process.execPath}" "${CLI}" dismiss "$ID"` };
  const inputs = { id: { type: 'string', default: '' } };
  const steps = [SUM, { ...quiet, env: { ID: '${{ inputs.id }}' } }];
  const { app, days, run, findings } = await daily({ inputs, steps }, TOTAL);
  await days(1, feed);
  const [{ id }] = (await days(1, drifted)).pulse.findings;

  expect((await run({}, { inputs: { id } })).status).toBe('succeeded');
  await expect(dismiss(app, id, { ...PERSON, kind: 'agent' })).rejects.toThrow('Only a person');

  expect(await findings()).toMatchObject([{ status: 'open' }]);
});

test('a repaired finding reopens if the next run still shows it, and resolves if the step copes', async () => {
  const { p, app, days, findings, brief } = await daily(SUM, TOTAL);
  await days(2, feed);
  const [{ id }] = (await days(1, drifted)).pulse.findings;
  const repaired = (column) => ({ 'total.awk': TOTAL['total.awk'].replace('price', column) });
  const awaitRun = () => app.store.write((tx) => moveFinding(app, tx, id, { status: 'awaiting_run', by: ENGINE }));

  await awaitRun();
  await days(1, (day) => ({ ...drifted(day), ...repaired('unit_price') }));
  expect(await findings()).toMatchObject([{ status: 'open', count: 2 }]);
  expect((await p.cli('show', id)).stdout).toContain('its repair did not fix it');

  await awaitRun();
  await days(3, (day) => ({ ...drifted(day), ...repaired('unit_cost') }));
  expect(await brief()).toEqual(['schema-drift feed.csv:price resolved']);
});

test('baselines outlive the runs that they were learnt from', async () => {
  const { p, days, pass, brief } = await daily(SUM, TOTAL);
  await days(5, feed);
  pass(400 * 86_400_000);
  await p.cli('prune', '--older-than', '30d');
  expect((await p.json('runs')).length).toBeLessThan(2);

  await days(1, (day) => feed(day, (row) => ({ ...row, price: 0 })));

  expect(await brief()).toEqual(['field-drift feed.csv:price open']);
});

sqliteTest('a crash on either side of the review neither loses it nor applies it twice', async () => {
  const { p, app, days, write, findings } = await daily(SUM, TOTAL);
  await days(1, feed);
  write(drifted(1));
  const killedAt = (point) => p.killedAtCommit(point, 'run', 'main');
  // The review is a run's last commit. After each earlier kill, the run is carried on and reviewed all the same.
  let last = 0;
  while ((await killedAt(`after ${last + 1}`)).signal) {
    last++;
    for (const { id } of await runs(app, { limit: 1 })) await continueRun(app, id, { waitFor: 'nothing' });
  }
  const [{ count }] = await findings();
  expect(count).toBe((await runs(app, { limit: 100 })).length - 1);

  expect((await killedAt(`before ${last}`)).signal).toBe('SIGKILL');
  expect(await findings()).toMatchObject([{ count }]);
  const lookers = await Promise.all([p.json('findings'), p.json('findings')]);
  expect(lookers).toMatchObject([[{ count: count + 1 }], [{ count: count + 1 }]]);

  expect((await killedAt(`after ${last}`)).signal).toBe('SIGKILL');
  expect(await p.json('findings')).toMatchObject([{ count: count + 2 }]);
});

test('a run in which nothing ran is skipped, and says why', async () => {
  const p = workflow({ steps: [{ run: 'true', when: 'false' }] });

  expect((await p.json('run', 'main')).pulse).toMatchObject({
    status: 'skipped',
    reason: 'No script or agent ran to its end.',
  });
  expect(await p.cli('findings', 'mian')).toMatchObject({ code: 2, stderr: expect.stringContaining('"main"') });
});
