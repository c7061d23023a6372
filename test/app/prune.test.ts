import { cpSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { daily, feed, renamed, SUM, TOTAL } from '../features/pulse/support.ts';
import { results, rung, scriptAgent } from '../features/upgrades/support.ts';
import { needs } from '../support/needs.ts';
import { CLI, project, workflow } from '../support/project.ts';
import { canMount, HAS_SANDBOX } from '../support/sandbox.ts';
import { serve } from '../support/serve.ts';
import { sqliteTest } from '../support/stores.ts';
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
  expect((await p.cli('show', old.id.slice(2, 10))).stderr).toMatch(
    new RegExp(`${old.id} was pruned by .* at 2030-02-07`),
  );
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

test('upgrades, findings and repairs outlive the runs that are pruned, and a proposed repair outlives a restore', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const { p, days, pass, findings } = await daily({ contract: '1', steps: [SUM] }, TOTAL);
  p.write({ ...rung('1', '2'), ...rung('2', '3') });
  await days(5, feed);
  await days(1, (day) => feed(day, renamed));
  scriptAgent(p, `sed -i 's/$i == "price"/& || $i == "unit_cost"/' total.awk`);
  const { id } = (await findings()).find(({ rule }) => rule === 'schema-drift');
  const { decision } = await p.json('repair', id);
  const pruneAll = async () => {
    pass();
    return (await p.json('prune', '--older-than', '1s')).pruned;
  };

  expect(await pruneAll()).not.toEqual([]);
  const copy = project();
  cpSync(p.path('workflows'), copy.path('workflows'), { recursive: true });
  expect((await copy.cli('restore', (await p.json('backup')).path)).code).toBe(0);
  for (const each of [p, copy]) {
    expect((await each.cli('show', decision)).stdout).toMatch(/\+NR == 1.*unit_cost/);
    expect(await each.json('approve', decision)).toMatchObject({ repair: { status: 'applied' } });
  }
  await days(2, (day) => feed(day, renamed));
  await pruneAll();

  const server = await serve(p);
  const lists = ['status', 'runs', 'decisions', 'findings', 'upgrades', 'workflows/main'];
  for (const path of [...lists, `findings/${id}`, `decisions/${decision}`])
    expect([path, (await server.get(`/api/${path}`)).status]).toEqual([path, 200]);
  expect(results({ upgrades: (await p.json('upgrades', 'main'))[0].attempts })).toEqual(['3 applied', '2 applied']);
  expect((await p.cli('show', decision)).code).toBe(0);
  expect(await p.json('repair', id, '--rollback')).toMatchObject({ status: 'rolled_back' });
  expect((await p.json('audit')).damage).toEqual([]);
});

test("the run that a child's blocked upgrade names is kept, though it is the parent's", async () => {
  const p = workflow(
    { steps: [{ workflow: 'child' }] },
    {
      'workflows/child/workflow.yaml': { contract: '1', steps: [{ run: 'true' }] },
      ...rung('1', '2', { steps: [{ run: 'false' }] }),
    },
  ).setClock();
  const first = await p.json('run', 'main');
  await p.cli('run', 'main');

  const { kept } = await p.advanceClock(DAY).json('prune', '--older-than', '1s');

  expect([first.status, (await p.json('inbox'))[0].run]).toEqual(['blocked', first.id]);
  expect(kept).toContain(first.id);
});

sqliteTest('prune works on a disk that is full, and after the evidence has been removed by hand', async (context) => {
  needs(context, canMount(), 'unshare, with user namespaces');
  const p = workflow({ steps: [{ run: 'true' }] }, { 'countersign.yaml': 'sandbox: off' });
  const session = `mkdir .countersign && mount -t tmpfs -o size=4m none .countersign || exit
    for _ in 1 2; do "$NODE" "$CLI" run main; done
    rm -r .countersign/runs; cat /dev/zero > .countersign/filler
    "$NODE" "$CLI" prune --older-than 0s --json > pruned.json`;
  Object.assign(p.env, { NODE: process.execPath, CLI });

  await p.spawn('unshare', ['-Urm', 'bash', '-c', session]).done;

  expect(JSON.parse(p.read('pruned.json'))).toMatchObject({ pruned: [expect.any(String)] });
});

sqliteTest('prune removes the encrypted originals of what was masked', async () => {
  const steps = [{ id: 'key', run: 'printf "$KEY"', secrets: ['KEY'] }, { set: { key: 'steps.key.text' } }];
  const p = workflow({ steps }, { '.env': 'KEY=hunter2-hunter2' }).setClock();
  const owners = () => {
    const files = readdirSync(p.path('.countersign'), { recursive: true, encoding: 'utf8' });
    return [...new Set(files.filter((file) => file.endsWith('.enc')).map((file) => file.split('/')[1]))].sort();
  };
  const runs = [(await p.json('run', 'main')).id, (await p.advanceClock(DAY).json('run', 'main')).id];
  expect(owners()).toEqual(runs.toSorted());

  await p.advanceClock(DAY).cli('prune', '--older-than', '1h');

  expect(owners()).toEqual([runs[1]]);
});
