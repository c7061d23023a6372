import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workflow } from '../support/project.ts';
import { until } from '../support/wait.ts';

const DAY = 86_400_000;

const folders = (p) => readdirSync(p.path('.countersign/runs')).sort();
const ids = async (p) => (await p.json('runs')).map(({ id }) => id).sort();

test('prune removes old runs with their children, and keeps the waiting, the recent and the latest', async () => {
  const p = workflow(
    { inputs: { ask: { default: false } }, steps: [{ workflow: 'child' }, { checkpoint: 'Go?', when: 'inputs.ask' }] },
    {
      'workflows/child/workflow.yaml': { steps: [{ run: 'echo x > "$STEP_OUTPUT_DIR/x"' }] },
      'workflows/rare/workflow.yaml': { steps: [{ run: 'true' }] },
      'countersign.yaml': { retention: '30d' },
    },
  ).setClock();
  const old = await p.json('run', 'main');
  await p.cli('run', 'main', '-i', 'ask=true');
  const rare = await p.json('run', 'rare');
  p.advanceClock(29 * DAY);
  await p.cli('run', 'main');
  const before = await ids(p);
  const going = [old.id, old.steps[0].child];
  p.advanceClock(2 * DAY);

  expect((await p.json('prune', '--dry-run')).pruned.sort()).toEqual(going.sort());
  expect(await ids(p)).toEqual(before);
  expect(await p.json('prune')).toMatchObject({ pruned: expect.arrayContaining(going), kept: [rare.id] });

  expect(await ids(p)).toEqual(before.filter((id) => !going.includes(id)));
  expect(folders(p)).toEqual(await ids(p));
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a worker prunes by the retention setting, and finishes a prune that was cut short', async () => {
  const p = workflow({ steps: [{ run: 'true' }] }, { 'countersign.yaml': { retention: '1d' } }).setClock();
  await p.cli('run', 'main');
  const latest = await p.json('run', 'main');
  p.write({ '.countersign/runs/r-gone/left': 'x', '.countersign/runs/r-gone.pruning': '' }).advanceClock(2 * DAY);

  p.start('worker');

  await until(() => folders(p).length === 1);
  expect(folders(p)).toEqual([latest.id]);
});
