import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { queueRuns } from '../../support/queue-runs.ts';
import { until } from '../../support/wait.ts';
import { HOUR, startWorker } from '../triggers/support.ts';
import { FRAGILE, fault, receiver, SOFT_GATE, settings } from './support.ts';

test("while its target is down a notice waits and the gate's timer has not started; both go on when it is back", async () => {
  const hook = await receiver();
  hook.answer = () => [503];
  const p = workflow({ steps: [SOFT_GATE] }, settings([{ webhook: hook.url }])).setClock('2030-01-07T09:00:00Z');

  const { code, stderr } = await p.cli('run', 'main', '--no-wait');
  expect([code, stderr]).toEqual([3, 'Notices are waiting for webhook. It answered HTTP 503.\n']);
  expect(await p.setClock('2030-01-07T10:00:00Z').json('status')).toMatchObject({
    decisions: [{ status: 'open', deadline: null }],
    warnings: [{ code: 'notices_waiting' }],
  });

  hook.answer = () => [200];
  const worker = await startWorker(p);
  await worker.logged('notice.sent');
  expect(await p.json('inbox')).toMatchObject([{ deadline: '2030-01-07T10:00:30.000Z', presented: false }]);
  p.advanceClock(30_000);
  await worker.logged('run.stopped');
  expect(await p.json('notices')).toMatchObject([{ failures: 0, waiting: [] }]);
  expect((await p.json('audit')).damage).toEqual([]);
});

test('a worker that starts with a run in its queue still sends the notices itself, and says so in its log', async () => {
  const hook = await receiver();
  hook.answer = () => [503];
  const p = workflow({ steps: [{ run: 'false' }] }, settings([{ webhook: hook.url }]));
  await queueRuns(p, 'main', 1);

  const worker = await startWorker(p);
  await worker.logged('run.failed');
  await until(() => hook.requests.length > 0);
  const { stderr } = await worker.stop();

  expect(stderr.split('\n').filter((line) => line && !line.startsWith('{'))).toEqual([]);
  expect(worker.log()[0].event).toBe('worker.started');
});

test('a person who sees the gate starts its timer, and a notice for a closed decision is never sent', async () => {
  const hook = await receiver();
  hook.answer = () => [503];
  const p = workflow({ steps: [SOFT_GATE] }, settings([{ webhook: hook.url }])).setClock('2030-01-07T09:00:00Z');
  const { decisions } = await p.json('run', 'main', '--no-wait');

  expect(await p.advanceClock(60_000).json('show', decisions[0].id)).toMatchObject({
    deadline: '2030-01-07T09:01:30.000Z',
  });

  hook.answer = () => [200];
  await p.cli('approve', decisions[0].id);
  expect(hook.taken).toEqual([]);
  expect((await p.json('notices'))[0].waiting).toEqual([]);
});

test('run sends the notice of a soft gate while it waits it out', async () => {
  const hook = await receiver();
  const p = workflow({ steps: [SOFT_GATE] }, settings([{ webhook: hook.url }])).setClock();
  const run = p.start('run', 'main', '--json');

  await until(async () => hook.taken.length > 0 && (await p.json('inbox'))[0].deadline);
  p.advanceClock(30_000);

  expect((await run.done).json.decisions).toMatchObject([{ decided_by: { kind: 'timer' } }]);
});

test('a held timer starts when the last target is taken away', async () => {
  const p = workflow({ steps: [SOFT_GATE] }, settings([{ command: 'false' }])).setClock();
  const { id } = await p.json('run', 'main', '--no-wait');

  const { decisions } = await p.write(settings([])).json('resume', id, '--no-wait');

  expect(decisions[0].deadline).toBe('2030-01-07T09:00:30.000Z');
});

test('tries back off, and wait for as long as Retry-After asks, in seconds or as a date', async () => {
  const hook = await receiver();
  const replies = [
    [500],
    [500],
    [429, { 'retry-after': '120' }],
    [503, { 'retry-after': 'Mon, 07 Jan 2030 10:00:00 GMT' }],
  ];
  hook.answer = () => replies.shift() ?? [200];
  const p = workflow({ steps: [{ run: 'false' }] }, settings([{ webhook: hook.url }])).setClock('2030-01-07T09:00:00Z');
  await p.cli('run', 'main');

  for (const [index, time] of ['09:00:01', '09:00:03', '09:02:03', '10:00:00'].entries()) {
    const due = Date.parse(`2030-01-07T${time}Z`);
    await p.setClock(due - 1).cli('run', 'main');
    expect(hook.requests).toHaveLength(index + 1);
    await p.setClock(due).cli('run', 'main');
    expect(hook.requests).toHaveLength(index + 2);
  }

  expect(new Set(hook.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(1);
  expect(hook.taken).toHaveLength(1);
});

test('a target that is down holds up no other, and later gets its notices in order', async () => {
  const [up, down] = [await receiver(), await receiver()];
  down.answer = () => [400];
  const p = workflow(
    { steps: [FRAGILE] },
    { ...settings([{ webhook: down.url }, { webhook: up.url }]), ...fault('x') },
  );
  await p.cli('run', 'main');
  await p.write(fault('')).cli('run', 'main');
  expect(await p.cli('notices', '--retry')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('2 notices waiting'),
  });

  down.answer = () => [200];
  expect((await p.cli('notices', '--retry')).code).toBe(0);

  for (const hook of [up, down]) expect(hook.types()).toEqual(['run.failed', 'run.recovered']);
});

test('a notice is dropped once it has waited 30 days, unless it asks for a decision', async () => {
  const hook = await receiver();
  hook.answer = () => [503];
  const asks = { 'workflows/asks/workflow.yaml': { steps: [{ checkpoint: 'Go on?' }] } };
  const p = workflow({ steps: [{ run: 'false' }] }, { ...settings([{ webhook: hook.url }]), ...asks }).setClock();
  await p.cli('run', 'main');
  await p.cli('run', 'asks');
  expect((await p.advanceClock(30 * 24 * HOUR).json('notices', '--retry'))[0].waiting).toHaveLength(2);

  hook.answer = () => [200];
  const [{ waiting }] = await p.advanceClock(1).json('notices', '--retry');

  expect([waiting, hook.types()]).toEqual([[], ['decision.opened']]);
});

test('a notice that a target alone rejects does not hold up those behind it', async () => {
  const hook = await receiver();
  hook.answer = ({ body }) => [body.includes('run.failed') ? 422 : 200];
  const p = workflow({ steps: [FRAGILE] }, { ...settings([{ webhook: hook.url }]), ...fault('x') }).setClock();
  await p.cli('run', 'main');

  await p.write(fault('')).cli('run', 'main');
  await p.advanceClock(1000).cli('notices', '--retry');

  expect(hook.types()).toEqual(['run.recovered']);
  expect((await p.json('notices'))[0].waiting).toEqual([]);
});

test('while one process sends a notice no other does, and if it is killed the next takes over', async () => {
  const hook = await receiver();
  let tries = 0;
  hook.answer = () => (++tries === 1 ? new Promise(() => {}) : [200]);
  const p = workflow({ steps: [{ run: 'false' }] }, settings([{ webhook: hook.url }]));
  const sender = p.start('run', 'main');
  await until(() => tries === 1);
  await p.cli('notices', '--retry');
  expect(tries).toBe(1);

  await sender.kill();
  await startWorker(p);

  await hook.took(1);
  expect(hook.types()).toEqual(['run.failed']);
});

test('a secret URL is in no message, log or stored record, whatever goes wrong with it', async () => {
  const hook = await receiver();
  hook.answer = ({ path }) => [404, {}, `Cannot POST ${path}`];
  const notify = [
    { slack: { secret: 'ECHOED' } },
    { ntfy: { secret: 'MALFORMED' } },
    { webhook: { secret: 'UNSET' } },
    { command: 'echo "cannot reach $ECHOED" >&2; exit 7', secrets: ['ECHOED'] },
  ];
  const p = workflow(
    { steps: [{ run: 'false' }] },
    { ...settings(notify), '.env': `ECHOED=${hook.url}\nMALFORMED=T0PS3CR3T` },
  );

  const outputs = [
    await p.cli('run', 'main'),
    await p.cli('notices', '--test'),
    await p.cli('notices', '--json'),
    await p.cli('status'),
  ];

  expect(outputs[2].json.map(({ error }) => error)).toEqual([
    'It answered HTTP 404.',
    'The secret MALFORMED is not an http:// or https:// URL.',
    expect.stringContaining('The secret UNSET is not set.'),
    'It ended with code 7: cannot reach ***',
  ]);
  expect(JSON.stringify(outputs)).not.toContain('T0PS3CR3T');
  expect((await p.spawn('grep', ['-r', 'T0PS3CR3T', '.countersign']).done).code).toBe(1);
});
