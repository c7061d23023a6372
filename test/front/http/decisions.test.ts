import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { atGate, GATED, makeToken, refusal } from './support.ts';

const APPROVE = { option: 'approve' };
const REVIEWING = { steps: [{ id: 'gate', checkpoint: 'Send it?', reviews: [{ file: 'letter.txt' }] }, mark('send')] };

test('an answer needs a presentation, which reading a decision is not', async () => {
  const p = workflow(GATED);
  const { server, run, path } = await atGate(p);
  await server.get('/api/decisions');
  expect((await server.get(path)).json.presented).toBe(false);

  expect(refusal(await server.post(`${path}/answer`, APPROVE))).toEqual([409, 'not_presented']);
  await server.post(`${path}/present`);
  expect(refusal(await server.post(`${path}/answer`, { option: 'aprove' }))).toEqual([400, 'unknown_option']);
  const { json } = await server.post(`${path}/answer`, { ...APPROVE, note: 'Fine' });

  expect(json).toMatchObject({ status: 'decided', note: 'Fine', decided_by: { kind: 'person', channel: 'api' } });
  expect([(await server.settled(run)).status, p.marks()]).toEqual(['succeeded', ['send']]);
});

test('the channel is how the call arrived, so person_channels can leave scripts out', async () => {
  const p = workflow(GATED, { 'countersign.yaml': { person_channels: ['web'] } });
  const { server, path } = await atGate(p);
  const browser = await server.signIn();

  expect((await server.post(`${path}/present`)).json.presented).toBe(false);
  await server.post(`${path}/present`, {}, browser);
  const asIfBrowser = { headers: { ...browser.headers, Origin: server.origin } };
  expect(refusal(await server.post(`${path}/answer`, APPROVE, asIfBrowser))).toEqual([403, 'channel']);
  expect(refusal(await server.post(`${path}/answer`, { ...APPROVE, channel: 'web' }))).toEqual([400, 'bad_body']);

  expect((await server.post(`${path}/answer`, APPROVE, browser)).json.decided_by.channel).toBe('web');
});

test.for([true, false])(
  'a step cannot pass a gate over HTTP, even with a token (sandbox: %s)',
  async (sandbox, context) => {
    needs(context, process.platform === 'linux', "Linux's tables of sockets");
    const script = `
    const { origin, path, credentials } = JSON.parse(process.argv[2]);
    for (const headers of credentials) {
      const reply = await fetch(origin + path + '/answer', { method: 'POST', headers, body: '{"option":"approve"}' });
      console.log(reply.status, (await reply.json()).error?.code);
    }`;
    const step = {
      id: 'call',
      sandbox,
      env: { GIVEN: '${{ inputs.given }}' },
      run: 'env -i "$(command -v node)" call.mjs "$GIVEN"',
    };
    const p = workflow(GATED, {
      'workflows/other/workflow.yaml': { inputs: { given: {} }, steps: [step] },
      'workflows/other/call.mjs': script,
    });
    const { server, path } = await atGate(p);
    await server.post(`${path}/present`);
    const credentials = [
      { 'X-Forwarded-User': 'root' },
      { Authorization: `Bearer ${server.token}` },
      (await server.signIn()).headers,
    ];

    const { id } = await server.run('other', { given: JSON.stringify({ origin: server.origin, path, credentials }) });

    const { text } = await server.get(`/api/runs/${id}/logs/stdout?step=call`);
    expect(text).toBe('401 no_token\n403 from_step\n403 from_step\n');
    expect([(await server.get(path)).json.status, p.marks()]).toEqual(['open', []]);
  },
);

test('an answer from a caller that has hung up is refused, since it could have been a step', async (context) => {
  needs(context, process.platform === 'linux', "Linux's tables of sockets");
  const { server, path } = await atGate(workflow(GATED));
  await server.post(`${path}/present`);
  const body = JSON.stringify(APPROVE);
  const head = [
    `POST ${path}/answer HTTP/1.1`,
    'Host: localhost',
    `Authorization: Bearer ${server.token}`,
    `Content-Length: ${body.length}`,
  ];

  server.process.child.kill('SIGSTOP');
  const socket = connect(Number(server.port), '127.0.0.1');
  socket.write(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
  await once(socket, 'close');
  server.process.child.kill('SIGCONT');

  const isOpen = async () => (await server.get(path)).json.status === 'open';
  await until(async () => /code="[45]/.test((await server.get('/metrics')).text) || !(await isOpen()));
  expect(await isOpen()).toBe(true);
});

test('a person can answer while a step runs', async () => {
  const p = workflow(GATED, { 'workflows/other/workflow.yaml': { steps: [mark('slow', 'sleep 600')] } });
  const { server, path } = await atGate(p);
  const { json: other } = await server.post('/api/workflows/other/runs');
  await until(() => p.marks('marks', 'other').length > 0);

  await server.post(`${path}/present`);

  expect((await server.post(`${path}/answer`, APPROVE)).json.decided_by.kind).toBe('person');
  expect((await server.post(`/api/runs/${other.id}/cancel`)).status).toBeLessThan(300);
});

test('of two answers that race, one wins and the other is told whose', async () => {
  const p = workflow(GATED);
  const { server, path } = await atGate(p);
  const tokens = [await makeToken(p, 'first'), await makeToken(p, 'second')];
  for (const token of tokens) await server.post(`${path}/present`, {}, { token });

  const replies = await Promise.all(
    ['approve', 'reject'].map((option, n) => server.post(`${path}/answer`, { option }, { token: tokens[n] })),
  );

  const [won, lost] = replies.sort((a, b) => a.status - b.status);
  expect([won.status, ...refusal(lost)]).toEqual([200, 409, 'already_decided']);
  expect(lost.json.error.message).toContain(`"${won.json.option}" by ${won.json.decided_by.name}`);
});

test('an answer that comes as the time runs out loses to the timer', async () => {
  const gate = { id: 'gate', checkpoint: 'Send it?', auto_advance: { option: 'reject', after: '30s' } };
  const p = workflow({ steps: [gate, mark('send')] }).setClock();
  const { server, run, path } = await atGate(p);
  await server.post(`${path}/present`);

  p.advanceClock(30_000);
  const reply = await server.post(`${path}/answer`, APPROVE);

  expect(refusal(reply)).toEqual([409, 'already_decided']);
  expect(reply.json.error.message).toContain('by the timer');
  expect([(await server.settled(run)).status, p.marks()]).toEqual(['stopped', []]);
});

test('changed content takes no answer, and leads to the decision that replaces it', async () => {
  const p = workflow(REVIEWING, { 'workflows/main/letter.txt': 'one' });
  const { server, path } = await atGate(p);
  expect((await server.post(`${path}/present`)).json.content[0].files[0].text).toBe('one');
  expect((await server.post(`${path}/ask-again`)).json).toMatchObject({ status: 'open', successor: null });
  const successorOf = async (old: string) =>
    `/api/decisions/${await until(async () => (await server.get(old)).json.successor)}`;

  p.write({ 'workflows/main/letter.txt': 'two' });
  expect(refusal(await server.post(`${path}/answer`, APPROVE))).toEqual([409, 'content_changed']);
  const second = await successorOf(path);
  p.write({ 'workflows/main/letter.txt': 'three' });
  expect((await server.post(`${second}/present`)).json).toMatchObject({
    presented: false,
    changed: expect.any(String),
  });
  await server.post(`${second}/ask-again`);

  expect((await server.get(`${await successorOf(second)}/content/0/files/0`)).text).toBe('three');
  expect(p.marks()).toEqual([]);
});
