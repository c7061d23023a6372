import { expect, test } from 'vitest';
import { turn, withAgent } from '../../runtime/turns/support.ts';
import { serve } from '../../support/serve.ts';
import { until } from '../../support/wait.ts';
import { refusal } from './support.ts';

test("an agent's conversation is followed as it is written, whole events at a time and with secrets masked", async () => {
  const script = `
    printf '{"type":"message","text":"Using %s"}\\n{"type":"thought","text":"a long' "$KEY" >&4
    printf ' %.0s' {1..100} >&4
    until [ -e "$SHARED/go" ]; do sleep 0.05; done
    echo 'thought"}' >&4`;
  const p = withAgent(
    script,
    { steps: [turn('write', { secrets: ['KEY'] })] },
    { files: { '.env': 'KEY=hunter2-very-secret' } },
  );
  const server = await serve(p);
  const { json: run } = await server.post('/api/workflows/main/runs');
  const read = async (from: number) => (await server.get(`/api/runs/${run.id}/trace?step=write&from=${from}`)).json;

  await until(async () => (await read(0)).events?.length > 0);
  const first = await read(0);
  p.write({ 'shared/go': '' });
  await server.settled(run.id);
  const second = await read(first.next);

  expect(first.events).toEqual([{ type: 'message', text: 'Using ***' }]);
  expect(second.events).toEqual([{ type: 'thought', text: expect.stringMatching(/^a long +thought$/) }]);
  expect(await read(second.next)).toEqual({ events: [], next: second.next, more: false, reply: null });
});

test("a learning is listed and retracted, and a turn's own token opens nothing here", async () => {
  const script = `
    call record_learning '{"text":"The feed is late on Mondays."}' >&2
    curl -sS -o /dev/null -w '%{http_code}' "$SERVER/api/decisions" -H "Authorization: Bearer $COUNTERSIGN_TURN_TOKEN"`;
  const p = withAgent(script, {
    inputs: { server: {} },
    steps: [turn('write', { env: { SERVER: '${{ inputs.server }}' } })],
  });
  const server = await serve(p);
  const { id: run } = await server.run('main', { server: server.origin });
  const [{ id }] = (await server.get('/api/workflows/main/learnings')).json;

  expect(refusal(await server.post(`/api/learnings/${id}/retract`))).toEqual([400, 'bad_body']);
  await server.post(`/api/learnings/${id}/retract`, { why: 'It was once.' });

  expect((await server.get('/api/workflows/main/learnings')).json).toMatchObject([
    { text: 'The feed is late on Mondays.', in_context: false, retracted: { why: 'It was once.' } },
  ]);
  expect((await server.get(`/api/runs/${run}/logs/stdout?step=write`)).text).toBe('401');
});
