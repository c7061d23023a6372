import { expect, test } from 'vitest';
import { HOLD, letGo, untilMarked } from '../../runtime/runs/steps.ts';
import { serve } from '../../support/serve.ts';
import { answerOpen, mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { daily, feed, renamed, SUM, TOTAL } from '../pulse/support.ts';
import { contractOf, MANIFEST, note, notesOf, onContract, promptsOf, rung, scriptAgent, UNTIL_GO } from './support.ts';

const HURRIED = { headers: { Prefer: 'wait=1' } };
const MEND = `sed -i 's/$i == "price"/& || $i == "unit_cost"/' total.awk; rm -f "$STATE_DIR/memory"`;

/** A workflow with a finding, and a proposed repair of it, whose agent has no sandbox and clears its state. */
async function proposed() {
  const shop = await daily(SUM, TOTAL);
  await shop.days(1, feed);
  await shop.days(1, (day) => feed(day, renamed));
  const { id } = (await shop.findings()).find(({ rule }) => rule === 'schema-drift');
  const p = scriptAgent(shop.p, MEND).write({ '.countersign/state/main/memory': '' });
  const first = await p.json('repair', id, '--note', 'First.');
  expect(p.exists('.countersign/state/main/memory')).toBe(true);
  return { p, id, first };
}

test('"try again" during a long run is carried out once the run has ended', async () => {
  const ladder = rung('1', '2', { steps: [{ run: 'test -e "$UPGRADE_DIR/../ready"; touch done-2' }] });
  const p = onContract('1', ladder, { steps: [mark('step', HOLD)] }).setClock();
  await p.cli('upgrade', 'main');
  await answerOpen(p, 'run_on_old');
  const server = await serve(p.write({ ready: '' }));
  await server.post('/api/workflows/main/runs', {});
  await untilMarked(p, 'step');

  expect((await server.post('/api/workflows/main/upgrade', { retry: true }, HURRIED)).status).toBe(202);
  await until(() => server.process.output.stderr.includes('Waiting for r-'));
  p.advanceClock(60_000);
  // A dry run gets its turn only once the first try has given up on the folder.
  await server.post('/api/workflows/main/upgrade', { dry_run: true });
  expect(contractOf(p)).toBe('1');
  letGo(p);

  await until(() => contractOf(p) === '2');
});

sqliteTest('an accepted upgrade outlives its server, and its failure is put in the inbox', async () => {
  const p = onContract('1', rung('1', '2', { draft: true, steps: [{ run: `${note('tried')}; ${UNTIL_GO}; false` }] }));
  const server = await serve(p);
  expect((await server.post('/api/workflows/main/upgrade', {}, HURRIED)).status).toBe(202);
  await until(() => notesOf(p).length > 0);
  await server.process.kill();

  const next = await serve(p.write({ go: '' }));

  const told = await until(async () => (await p.json('inbox'))[0]);
  expect(told).toMatchObject({ kind: 'failure', message: expect.stringMatching(/upgrade of "main".*not done.*exit/s) });
  await next.stop();
  await answerOpen(p, 'acknowledge');
  expect([notesOf(p), await p.json('inbox'), await p.json('audit')]).toMatchObject([
    ['tried', 'tried'],
    [],
    { ok: true },
  ]);
});

sqliteTest(
  'a new note replaces the proposed repair, and its roll-back during a long run comes before the next run',
  async () => {
    const { p, id, first } = await proposed();

    expect(await p.json('repair', id, '--note', 'First.')).toMatchObject({ id: first.id });
    const second = await p.json('repair', id, '--note', 'Second.');

    expect(promptsOf(p)[1]).toContain('Second.');
    expect(await p.json('inbox')).toMatchObject([{ id: second.decision }]);

    await answerOpen(p, 'approve');
    p.write({ [MANIFEST]: { steps: [mark('step', `${HOLD}; cp total.awk "$STATE_DIR/seen"`)] } });
    const long = p.start('run', 'main');
    await untilMarked(p, 'step');
    const server = await serve(p);
    expect((await server.post(`/api/findings/${id}/roll-back`, {}, HURRIED)).status).toBe(202);
    await server.stop();
    letGo(p);
    await long.done;
    expect(p.read('.countersign/state/main/seen')).toContain('unit_cost');

    await p.cli('run', 'main');

    expect(p.read('.countersign/state/main/seen')).toBe(TOTAL['total.awk']);
    expect((await p.json('show', id)).repairs).toMatchObject([{ status: 'rolled_back' }, { status: 'stale' }]);
  },
);
