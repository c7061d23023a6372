import { expect, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { queuedFor } from '../../../src/features/notify/store.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { asked, decide, park } from './support.ts';

const GATE = { id: 'review', checkpoint: 'Send it?', supersede: true };

test('a newer run stops the older one that waits at the same gate, whose question then takes no answer', async () => {
  const p = workflow({ steps: [GATE, mark('send')], finally: [mark('tidy')] });
  const older = await park(p);

  const newer = await park(p);

  expect(await p.json('show', older.run)).toMatchObject({
    status: 'stopped',
    error: expect.stringContaining(newer.run),
  });
  expect((await p.json('approve', older.decision)).error.code).toBe('withdrawn');
  expect(p.marks()).toEqual(['tidy']);
  expect((await decide(p, newer.decision, 'approve')).json.run_status).toBe('succeeded');
});

test('a process that stays at the older gate ends with its run', async () => {
  const p = workflow({ steps: [GATE] });
  const waiting = p.start('run', 'main', '--wait');
  await asked(waiting);

  const newer = await park(p);

  expect((await waiting.done).code).toBe(1);
  expect(await p.json('inbox')).toMatchObject([{ id: newer.decision }]);
});

test('it spares a run that waits at another gate, a newer run, and the other items of its own', async () => {
  const hold = { id: 'first', checkpoint: 'Begin?', when: 'inputs.slow' };
  const p = workflow({
    inputs: { slow: { type: 'boolean', default: false } },
    steps: [hold, { for_each: [1, 2], parallel: 2, steps: [GATE] }],
  });
  const older = await park(p, '-i', 'slow=true');
  const newer = await park(p);

  await decide(p, older.decision, 'approve');

  expect((await p.json('inbox')).map(({ run }) => run)).toEqual([newer.run, newer.run, older.run, older.run]);
});

test('an older child run stops its parent too, but not the children of the same parent', async () => {
  const p = workflow(
    { steps: [{ for_each: [1, 2], parallel: 2, steps: [{ workflow: 'child' }] }] },
    { 'workflows/child/workflow.yaml': { steps: [GATE] } },
  );
  const older = await park(p);
  expect(await p.json('inbox')).toHaveLength(2);

  const newer = await park(p);

  expect((await p.json('show', older.run)).status).toBe('stopped');
  expect((await p.json('show', newer.run)).decisions).toMatchObject([{ status: 'open' }, { status: 'open' }]);
  expect(await p.json('inbox')).toHaveLength(2);
});

test('the newer question can be answered while the older run is still tidying up', async () => {
  const p = workflow({ steps: [GATE], finally: [mark('tidy', 'until [ -e go ]; do sleep 0.05; done')] });
  const older = await park(p);
  const newer = p.start('run', 'main');
  await until(() => p.marks().length > 0);

  const [open] = await p.json('inbox');
  expect(open.run).not.toBe(older.run);
  expect((await decide(p, open.id, 'approve')).code).toBe(0);
  p.write({ 'workflows/main/go': '' });

  expect((await newer.done).code).toBe(0);
});

/** A process that stays at a gate last writes when it clears the gate's notice from the outbox. */
async function untilOutboxIsEmpty(p: TestProject) {
  const app = await openApp(findProject(p.root), { environment: p.env });
  await until(async () => (await queuedFor(app.store.db, undefined)).length === 0).finally(() => app.close());
}

test.for([
  ['the answer', 0, 'succeeded', ['send']],
  ['the newer run', 5, 'stopped', []],
] as const)(
  'when %s comes first it wins, although the older run has not yet seen it',
  async ([first, code, status, marks]) => {
    const p = workflow({ steps: [GATE, mark('send')] });
    const older = p.start('run', 'main', '--wait');
    const decision = await asked(older);
    await until(async () => (await p.json('runs'))[0].status === 'waiting');
    // If it were suspended in the middle of a write, it would keep the store locked.
    await untilOutboxIsEmpty(p);
    const { run } = await p.json('show', decision);
    const answer = () => p.cli('approve', decision);

    older.child.kill('SIGSTOP');
    const early = first === 'the answer' ? await answer() : undefined;
    await park(p);
    const answered = early ?? (await answer());
    await older.kill('SIGCONT');

    expect([answered.code, (await p.json('show', run)).status, p.marks()]).toEqual([code, status, marks]);
  },
);
