import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { atGate, GATED, makeToken } from './support.ts';

const sees = (stream, wanted: object) =>
  until(() =>
    stream.messages.find((message) => Object.entries(wanted).every(([key, value]) => message[key] === value)),
  );

const numbers = (messages, run: string) =>
  messages.filter(({ stream }) => stream === `run/${run}`).map(({ seq }) => seq);

test("the stream has every event of another process's runs once, across a dropped connection and a retry", async () => {
  const p = workflow({ steps: [mark('check', 'test -e fixed')] });
  const old = await p.json('run', 'main');
  const server = await serve(p);
  const before = await server.listen();
  const first = await p.json('run', 'main');
  const { id: lastSeen } = await sees(before, { type: 'attempt.started', run: first.id });
  before.close();

  p.write({ 'workflows/main/fixed': '' });
  const second = await p.json('run', 'main');
  await p.cli('retry', old.id);
  const after = await server.listen('/api/events', { headers: { 'Last-Event-ID': lastSeen } });
  await sees(after, { type: 'run.finished', run: old.id, status: 'succeeded' });

  const seen = [
    ...before.messages.slice(0, before.messages.findIndex(({ id }) => id === lastSeen) + 1),
    ...after.messages,
  ];
  for (const { id } of [first, second, old]) {
    const journal = await server.listen(`/api/runs/${id}/events`);
    await sees(journal, { event: 'end' });
    const since = Math.max(
      0,
      journal.messages.findIndex(({ type }) => type === 'run.retried'),
    );
    expect(numbers(seen, id)).toEqual(numbers(journal.messages.slice(since), id));
  }
});

test("after a restart the fleet's stream says to read again, and a run's goes on where it was", async () => {
  const p = workflow(GATED);
  const { server, run, decision, path } = await atGate(p);
  const fleet = await sees(await server.listen(), { event: 'ready' });
  const opened = await sees(await server.listen(`/api/runs/${run}/events`), { type: 'decision.opened' });
  expect(opened).toMatchObject({ decision, workflow: 'main', run });
  await server.process.kill();

  const again = await serve(p);
  const [fleetAgain, runAgain] = [
    await again.listen(`/api/events?after=${fleet.id}`),
    await again.listen(`/api/runs/${run}/events?after=${opened.id}`),
  ];
  await again.post(`${path}/present`);
  await again.post(`${path}/answer`, { option: 'approve' });

  await sees(fleetAgain, { type: 'decision.decided', decision });
  await until(() => runAgain.isClosed);
  expect(fleetAgain.messages[0].event).toBe('reset');
  expect([runAgain.messages[0].seq, runAgain.messages.at(-1).event]).toEqual([opened.seq + 1, 'end']);
});

test('a stream ends when its token is revoked', async () => {
  const p = workflow(GATED);
  const server = await serve(p);
  const stream = await server.listen('/api/events', { token: await makeToken(p, 'wall', '--scope', 'read') });

  await p.cli('token', 'revoke', 'wall');
  await server.run();

  await until(() => stream.isClosed);
  expect(stream.messages.filter(({ run }) => run)).toEqual([]);
});
