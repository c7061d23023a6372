import { existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { sqliteTest } from '../support/stores.ts';

test('status tells the same from its saved listings, and follows every edit', async () => {
  const steps = [{ run: 'true' }];
  const p = project({
    'countersign.yaml': { sandbox: 'off' },
    'workflows/first/workflow.yaml': { schedule: '0 7 1 1 *', steps: [{ run: 'test -e ready' }] },
    'workflows/second/workflow.yaml': { on: [{ after: 'first', status: 'stopped' }], steps },
  }).setClock();
  const save = (path, value) => writeFileSync(p.path(path), JSON.stringify(value));
  const workflows = async () => (await p.cli('status', '--json')).json.workflows;
  const errors = async () => (await workflows()).map(({ errors }) => errors);
  await p.cli('run', 'first');
  save('workflows/first/ready', '');
  await p.cli('run', 'first');

  const fresh = await workflows();

  expect(fresh.map(({ recent }) => recent)).toEqual([['succeeded', 'failed'], []]);
  expect(fresh[0].last_run.status).toBe('succeeded');
  expect(existsSync(p.path('.countersign/store/listings'))).toBe(true);
  expect(await workflows()).toEqual(fresh);

  save('.countersign/store/listings', 'damaged');
  expect(await workflows()).toEqual(fresh);

  // The cycle is an error in the second workflow too, whose own file has not changed.
  save('workflows/first/workflow.yaml', { on: [{ after: 'second' }], steps });
  expect(await errors()).toEqual([1, 1]);

  save('workflows/first/workflow.yaml', { steps: [{ prompt: 'Go.', agent: 'writer' }] });
  save('countersign.yaml', { agents: { writer: { command: 'cat' } } });
  expect(await errors()).toEqual([0, 0]);
  save('countersign.yaml', {});
  expect(await errors()).toEqual([1, 0]);
});

sqliteTest('status saves the listings of a project that has never run only if it is large', async () => {
  const fleetOf = (length) =>
    project(
      Object.fromEntries(
        Array.from({ length }, (_, n) => [`workflows/job-${n}/workflow.yaml`, { steps: [{ run: 'true' }] }]),
      ),
    );
  const [small, large] = [fleetOf(2), fleetOf(100)];

  await small.cli('status');
  const first = await large.json('status');

  expect([small.exists('.countersign'), large.exists('.countersign/store/listings')]).toEqual([false, true]);
  expect((await large.json('status')).workflows).toEqual(first.workflows);
  expect((await large.cli('run', 'job-1')).code).toBe(0);
});
