import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { endsCleanup } from '../../../src/core/runs/run-events.ts';
import { HELD, HOUR, release, startWorker } from '../../features/triggers/support.ts';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { answerOpen, mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { isRunning, until } from '../../support/wait.ts';

const hang = (id) => mark(id, 'test -e go || sleep 600');

test('cancel ends a step in another process, runs finally, and leaves a run that can be retried', async () => {
  const p = workflow({ steps: [hang('work'), mark('after')], finally: [mark('tidy')] });
  const runner = p.start('run', 'main', '--json');
  await until(() => p.marks().length > 0);
  const [{ id }] = await p.json('runs');

  const cancelled = await p.cli('cancel', id, '--json');

  expect(cancelled).toMatchObject({ code: 0, json: { status: 'cancelled' } });
  expect(await runner.done).toMatchObject({ code: 1, json: { status: 'cancelled' } });
  expect(p.marks()).toEqual(['work', 'tidy']);

  p.write({ 'workflows/main/go': '' });
  expect(await p.json('retry', id)).toMatchObject({ status: 'succeeded' });
  expect(p.marks()).toEqual(['work', 'tidy', 'work', 'after', 'tidy']);
  expect((await p.cli('cancel', id)).code).toBe(5);
});

test('cancel withdraws the question of a waiting run, and may be repeated', async () => {
  const p = workflow({ steps: [{ checkpoint: 'Go on?' }, mark('after')], finally: [mark('tidy')] });
  const { id, decisions } = await p.json('run', 'main');
  await p.cli('show', decisions[0].id);

  expect(await p.json('cancel', id)).toMatchObject({ status: 'cancelled', decisions: [{ status: 'withdrawn' }] });

  expect((await p.cli('approve', decisions[0].id)).code).toBe(5);
  expect((await p.cli('cancel', id)).code).toBe(0);
  expect(p.marks()).toEqual(['tidy']);
});

test('a second cancel ends finally steps that hang', async () => {
  const p = workflow({ steps: [{ checkpoint: 'Go on?' }], finally: [hang('tidy'), mark('never')] });
  const { id } = await p.json('run', 'main');
  const first = p.start('cancel', id);
  await until(() => p.marks().length > 0);

  expect(await p.json('cancel', id)).toMatchObject({ status: 'cancelled' });

  expect(await first.done).toMatchObject({ code: 0 });
  expect(p.marks()).toEqual(['tidy']);
});

sqliteTest('cancel leaves a running finally step to finish, however often the API is asked', async () => {
  const p = workflow({ steps: [{ run: 'true' }], finally: [HELD, mark('tidy')] });
  const server = await serve(p);
  const { id } = (await server.post('/api/workflows/main/runs', {})).json;
  await until(() => p.marks().length > 0);

  for (const _ of [1, 2])
    expect((await server.post(`/api/runs/${id}/cancel`, {}, { headers: { Prefer: 'wait=1' } })).status).toBe(202);
  release(p);

  expect([(await server.settled(id)).status, p.marks()]).toEqual(['succeeded', ['start', 'end', 'tidy']]);
});

test('cancel leaves the question of a finally step open, and --force ends a child that waits at one', async () => {
  const child = { steps: [{ set: { n: '1' } }], finally: [{ checkpoint: 'Tidy?' }, mark('tidy')] };
  const p = workflow(
    { steps: [{ workflow: 'child' }], finally: [mark('tidy')] },
    { 'workflows/child/workflow.yaml': child },
  );
  const { id } = await p.json('run', 'main');
  const [asked] = await p.json('inbox');

  expect((await p.cli('cancel', id)).code).toBe(3);
  expect(await p.json('inbox')).toMatchObject([{ id: asked.id }]);

  expect(await p.json('cancel', id, '--force')).toMatchObject({ status: 'cancelled' });
  expect([await p.json('inbox'), p.marks(), p.marks('marks', 'child')]).toEqual([[], [], []]);
});

sqliteTest('a stored request that does not say whether it is forced ends the finally steps that it met', () => {
  const request = { type: 'run.cancel_requested', status: 'cancelled', actor: { kind: 'person' } };

  expect([endsCleanup(request, true), endsCleanup(request, false)]).toEqual([true, false]);
});

test("cancelling a parent lets its child's finally steps finish", async () => {
  const p = workflow(
    { steps: [{ workflow: 'child' }, mark('after')] },
    {
      'workflows/child/workflow.yaml': {
        steps: [{ set: { n: '1' } }],
        finally: [{ checkpoint: 'Tidy?' }, mark('tidy')],
      },
    },
  );
  const { id } = await p.json('run', 'main');

  await p.cli('cancel', id);
  await answerOpen(p, 'approve');

  expect(p.marks('marks', 'child')).toEqual(['tidy']);
  expect(await p.json('show', id)).toMatchObject({ status: 'cancelled' });
  expect(p.marks()).toEqual([]);
});

test('a slot that replaces a run waits for the finally steps that it has begun', async () => {
  const schedule = { cron: '0 * * * *', overlap: 'replace' };
  const p = workflow({ schedule, steps: [{ run: 'true' }], finally: [HELD] }).setClock();
  const worker = await startWorker(p);
  p.advanceClock(HOUR);
  await until(() => p.marks().length > 0);

  p.advanceClock(HOUR);
  await worker.logged('slot.started', 2);
  release(p);
  await until(async () => (await p.json('runs')).every(({ finished_at }) => finished_at));

  expect((await p.json('runs')).map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
  expect(p.marks()).toEqual(['start', 'end', 'start', 'end']);
});

test('cancel reaches the processes of a child whose runner was killed', async () => {
  const work = { run: 'echo $$ >> "$STATE_DIR/marks"; exec sleep 600', sandbox: false };
  const p = workflow(
    { steps: [{ workflow: 'child' }] },
    { 'workflows/child/workflow.yaml': { steps: [work], finally: [mark('tidy')] } },
  );
  const runner = p.start('run', 'main');
  const pid = Number(await until(() => p.marks('marks', 'child')[0]));
  await runner.kill();
  const [{ id }] = await p.json('runs', 'main');

  await p.cli('cancel', id);

  expect(isRunning(pid)).toBe(false);
  expect((await p.json('runs')).map(({ status }) => status)).toEqual(['cancelled', 'cancelled']);
  expect(p.marks('marks', 'child')).toEqual([String(pid), 'tidy']);
});

test('a run whose folder was deleted says so, and can still be cancelled', async () => {
  const p = workflow({ steps: [{ checkpoint: 'Go on?' }] });
  const { id, dir } = await p.json('run', 'main');
  rmSync(dir, { recursive: true });

  expect(await p.json('resume', id)).toMatchObject({ error: { code: 'evidence_damaged' } });

  expect(await p.json('cancel', id)).toMatchObject({ status: 'cancelled', decisions: [{ status: 'withdrawn' }] });
  expect(await p.json('audit')).toMatchObject({ damage: [{ problem: expect.stringContaining('missing') }] });
});
