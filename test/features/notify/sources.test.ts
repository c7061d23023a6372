import { expect, test } from 'vitest';
import { project, workflow } from '../../support/project.ts';
import { daily, products } from '../pulse/support.ts';
import { MARK, startWorker } from '../triggers/support.ts';
import { receiver, settings } from './support.ts';

test('a high finding that lasts is one notice, and another when it comes back', async () => {
  const hook = await receiver();
  const { days } = await daily(
    { id: 'get', run: 'cat "$REMOTE"', env: { REMOTE: 'remote' } },
    {},
    { notify: [{ webhook: hook.url }] },
  );
  const rows = (day) => ({ remote: JSON.stringify(products(day)) });
  await days(5, rows);
  expect(hook.types()).toEqual([]);

  await days(3, () => ({ remote: '[]' }));
  expect(hook.taken.map(({ body }) => JSON.parse(body).data.title)).toEqual(['main: empty-output at "get"']);

  await days(2, rows);
  await days(1, () => ({ remote: '[]' }));
  expect(hook.types()).toEqual(['finding.opened', 'finding.opened']);
});

test('an expired login is one notice for the fleet, and hides no other failure', async () => {
  const hook = await receiver();
  const asks = { steps: [{ prompt: 'Go.' }] };
  const agent = (command) => settings([{ webhook: hook.url }], { agents: { default: { command } } });
  const p = project({
    ...agent('echo "OAuth token has expired" >&2; exit 1'),
    'workflows/one/workflow.yaml': asks,
    'workflows/two/workflow.yaml': asks,
    'workflows/parent/workflow.yaml': { steps: [{ workflow: 'two' }] },
    'workflows/script/workflow.yaml': { steps: [{ run: 'false' }] },
  });

  for (const name of ['one', 'two', 'parent', 'script']) expect((await p.cli('run', name)).code).toBe(1);
  await p.write(agent('echo Done.')).cli('run', 'one');

  expect(hook.types()).toEqual(['agent.signed_out', 'run.failed', 'agent.signed_in']);
});

const RUNG = {
  from: '1.0.0',
  to: '1.0.1',
  description: 'Add a file',
  steps: [{ run: 'true' }],
  verify: [{ present: 'added' }],
};

test('a block is one notice, however many triggers meet it', async () => {
  const hook = await receiver();
  const p = workflow(
    { contract: '1.0.0', steps: [MARK] },
    { ...settings([{ webhook: hook.url }]), 'upgrades/1.0.1.yaml': RUNG },
  );

  for (let trigger = 0; trigger < 2; trigger++) expect((await p.cli('run', 'main')).code).toBe(4);

  expect(hook.taken.map(({ body }) => JSON.parse(body).data.decision.kind)).toEqual(['upgrade']);
});

test('a worker tells once of a ladder that cannot be read, whatever runs it stops, and of its mending', async () => {
  const hook = await receiver();
  const p = workflow(
    { contract: '1.0.0', steps: [MARK] },
    { ...settings([{ webhook: hook.url }]), 'upgrades/1.0.1.yaml': 'from: [' },
  );
  await startWorker(p);

  expect((await hook.took(1)).body).toContain('upgrades/1.0.1.yaml:1:');
  await p.cli('run', 'main');
  expect(await p.json('runs')).toMatchObject([{ status: 'failed' }]);
  p.write({ 'upgrades/1.0.1.yaml': RUNG });

  await hook.took(2);
  expect(hook.types()).toEqual(['definition.broken', 'definition.mended']);
});
