import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { serve, type TestServer } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { GATED, refusal } from './support.ts';

const START = '/api/workflows/main/runs';
const TOPICAL = {
  inputs: { topic: { description: 'What about' }, count: { default: 3 } },
  steps: [mark('say', 'printf %s "$TOPIC"', { env: { TOPIC: '${{ inputs.topic }}' } })],
};

async function everyPage(server: TestServer, first: string) {
  const ids = [];
  for (let path = first; path; ) {
    const { json, headers } = await server.get(path);
    ids.push(...json.map(({ id, name }) => id ?? name));
    path = /<(.*)>; rel="next"/.exec(headers.link ?? '')?.[1];
  }
  return ids;
}

test('a workflow gives its inputs for a form, and a run takes them as data', async () => {
  const server = await serve(workflow(TOPICAL));
  const topic = '$(touch x) "é" ${{ 1 }}\n';

  const { inputs } = (await server.get('/api/workflows/main')).json;
  const run = await server.run('main', { topic });

  expect(inputs).toEqual([
    { name: 'topic', type: 'string', required: true, default: null, description: 'What about' },
    { name: 'count', type: 'number', required: false, default: 3, description: null },
  ]);
  expect(run).toMatchObject({ status: 'succeeded', trigger: 'api', inputs: { topic, count: 3 } });
  expect((await server.get(`/api/runs/${run.id.slice(0, 7)}/logs/stdout?step=say`)).text).toBe(topic);
});

test('a number in the inputs of a run or an answer reaches a script as it was sent', async () => {
  const inputs = { id: { type: 'string' }, version: { type: 'number' }, more: { type: 'object' } };
  const print = (id, from) =>
    mark(id, 'echo "$ALL"', {
      env: { ALL: ['id', 'version', 'more'].map((name) => `\${{ ${from}${name} }}`).join(' ') },
    });
  const steps = [
    print('started', 'inputs.'),
    { id: 'gate', checkpoint: 'Which?', inputs: { ...inputs, version: { default: 3.1 } } },
    print('answered', 'steps.gate.json.'),
  ];
  const server = await serve(workflow({ inputs, steps }));
  const sent = (version) => `"inputs": {"id": 12345678901234567891, "version": ${version}, "more": {"price": 1.50}}`;
  const start = (version) => server.post(START, `{${sent(version)}, "idempotency_key": "one"}`);

  const { id } = (await start('3.10')).json;
  const gate = `/api/decisions/${(await server.settled(id)).decisions[0].id}`;
  const answer = (version) => server.post(`${gate}/answer`, `{"option": "approve", ${sent(version)}}`);
  await server.post(`${gate}/present`);
  expect((await answer('12345678901234567891')).json.error.message).toContain('too long for a number');
  const typed = await server.post(`${gate}/answer`, { option: 'approve', typed_inputs: { version: '1'.repeat(20) } });
  expect(typed.json.error.message).toContain('too long for a number');
  await answer('3.10');
  await until(async () => (await server.get(`/api/runs/${id}`)).json.status === 'succeeded');

  for (const step of ['started', 'answered'])
    expect((await server.get(`/api/runs/${id}/logs/stdout?step=${step}`)).text).toBe(
      '12345678901234567891 3.10 {"price":1.50}\n',
    );
  expect(refusal(await start('3.1'))).toEqual([409, 'idempotency_key_reused']);
});

test('a bad request says what is wrong, and starts nothing', async () => {
  const p = workflow(TOPICAL, {
    'loose.yaml': { steps: [mark('loose')] },
    'workflows/broken/workflow.yaml': 'steps: [',
  });
  const server = await serve(p);
  const deep = `{"inputs":{"topic":${'['.repeat(5000)}${']'.repeat(5000)}}}`;

  expect(refusal(await server.post(START, { inputs: { topic: 'a', count: 'many' } }))).toEqual([400, 'bad_input']);
  expect((await server.post(START, { input: {} })).json.error.hint).toBe('Did you mean "inputs"?');
  for (const body of ['{"inputs":', '[]', deep])
    expect(refusal(await server.post(START, body))).toEqual([400, 'bad_json']);
  for (const name of ['mian', 'loose.yaml', '..%2Floose.yaml', encodeURIComponent(p.path('loose.yaml'))])
    expect(refusal(await server.post(`/api/workflows/${name}/runs`))).toEqual([404, 'not_found']);
  expect((await server.post('/api/workflows/broken/runs')).json.error.problems).toMatchObject([{ rule: 'syntax' }]);
  expect((await server.get('/api/workflows/broken')).json.problems).toMatchObject([{ rule: 'syntax' }]);
  for (const query of ['limit=0', 'limit=x', 'status=faild', 'cursor=x', 'sort=id', 'workflow=%00'])
    expect((await server.get(`/api/runs?${query}`)).status).toBe(400);
  expect((await server.get('/api/runs?workflow=mian')).json.error.hint).toBe('Did you mean "main"?');
  expect((await server.request('DELETE', START)).headers.allow).toBe('GET, POST');
  expect((await server.get('/api/runs')).json).toEqual([]);
});

test('a body is read as the Unicode that it is, or refused with the reason', async () => {
  const server = await serve(workflow(TOPICAL));
  const send = (text: string, encoding: BufferEncoding) => server.post(START, Buffer.from(text, encoding));
  const json = '{"inputs": {"topic": "café"}}';

  expect((await send(`\ufeff${json}`, 'utf8')).json.inputs.topic).toBe('café');
  expect((await send(`\ufeff${json}`, 'utf16le')).json.inputs.topic).toBe('café');
  expect(refusal(await send(json, 'latin1'))).toEqual([400, 'bad_encoding']);
  expect((await send('{"hold": true,}', 'utf8')).json.error.message).toMatch(/not JSON.* position 14/);
  const twoKeys = await server.post(START, { idempotency_key: 'a' }, { headers: { 'Idempotency-Key': 'b' } });
  expect(refusal(twoKeys)).toEqual([400, 'bad_body']);
  for (const flag of ['all', 'all=1', 'all=False'])
    expect((await server.get(`/api/findings?${flag}`)).status).toBe(200);
  expect((await server.get('/api/findings?all=maybe')).status).toBe(400);
});

test('an idempotency key starts one run, across a race between two servers and a kill', async () => {
  const p = workflow(TOPICAL);
  const [one, two] = [await serve(p), await serve(p)];
  const keyed = { headers: { 'Idempotency-Key': 'order-17' } };

  const replies = await Promise.all(
    [one, two, one, two].map((server) => server.post(START, { inputs: { topic: 'a', count: 1 } }, keyed)),
  );
  const { id } = replies[0].json;
  await one.settled(id);
  await Promise.all([one.process.kill(), two.process.kill()]);
  const three = await serve(p);
  const again = await three.post(START, { inputs: { count: 1, topic: 'a' }, idempotency_key: 'order-17' });

  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 200, 201]);
  expect([...replies, again].map(({ json }) => json.id)).toEqual(Array(5).fill(id));
  expect(refusal(await three.post(START, { inputs: { topic: 'b' } }, keyed))).toEqual([409, 'idempotency_key_reused']);
  expect([(await three.get('/api/runs')).json.length, p.marks()]).toEqual([1, ['say']]);
  expect((await p.json('audit')).ok).toBe(true);
});

test('pages hold each item once and in order, even when all have the same time', async () => {
  const p = workflow(GATED, { 'workflows/quick/workflow.yaml': { steps: [{ id: 'end', stop: 'failed' }] } }).setClock();
  const server = await serve(p);
  const made = { main: [], quick: [] };
  for (let n = 0; n < 10; n++) {
    if (n === 6) p.advanceClock(1000);
    const name = n % 2 ? 'main' : 'quick';
    made[name].unshift((await server.run(name)).id);
  }

  const all = await everyPage(server, '/api/runs');
  expect(all.toSorted()).toEqual([...made.main, ...made.quick].sort());
  expect(all.filter((id) => made.main.includes(id))).toEqual(made.main);
  expect(await everyPage(server, '/api/runs?limit=3')).toEqual(all);
  expect(await everyPage(server, '/api/runs?limit=1&status=waiting,failed')).toEqual(all);
  expect(await everyPage(server, '/api/runs?limit=2&status=failed')).toEqual(made.quick);
  expect(await everyPage(server, '/api/workflows/main/runs?limit=2')).toEqual(made.main);
  expect(await everyPage(server, '/api/workflows?limit=1')).toEqual(['main', 'quick']);
  const open = await everyPage(server, '/api/decisions');
  expect([open.length, await everyPage(server, '/api/decisions?limit=2')]).toEqual([5, open]);
  expect(await everyPage(server, '/api/decisions?limit=2&status=open,decided')).toEqual(open.toReversed());
});

test('a run is cancelled, with its finally steps, even when the worker is full', async () => {
  const p = workflow(
    { ...GATED, finally: [mark('tidy')] },
    { 'workflows/slow/workflow.yaml': { steps: [mark('slow', 'sleep 600')] } },
  );
  const server = await serve(p, '--max-runs', '1');
  const waiting = await server.run();
  const { json: running } = await server.post('/api/workflows/slow/runs');
  await until(() => p.marks('marks', 'slow').length > 0);

  for (const { id } of [waiting, running]) {
    await server.post(`/api/runs/${id}/cancel`);
    expect((await server.settled(id)).status).toBe('cancelled');
  }

  expect(p.marks()).toEqual(['tidy']);
});

test('a retry goes on from the failed step, with the YAML that the run keeps', async () => {
  const steps = [mark('first'), mark('second', 'test -e fixed')];
  const p = workflow({ steps });
  const server = await serve(p);
  const { id } = await server.run();
  p.write({ 'workflows/main/fixed': '', 'workflows/main/workflow.yaml': { steps: [...steps, mark('third')] } });

  const { json } = await server.post(`/api/runs/${id}/retry`);

  expect(json.edited).toEqual(['workflows/main/workflow.yaml']);
  expect([(await server.settled(id)).status, p.marks()]).toEqual(['succeeded', ['first', 'second', 'second']]);
  expect((await server.get(`/api/runs/${id}/definition`)).json.steps.map((step) => step.id)).toEqual([
    'first',
    'second',
  ]);
  expect(refusal(await server.post(`/api/runs/${id}/retry`))).toEqual([409, 'succeeded']);
  expect(refusal(await server.post(`/api/runs/${id}/cancel`))).toEqual([409, 'ended']);
});

test('a run can be posted to the list of runs, and its question is then in the inbox', async () => {
  const server = await serve(workflow(GATED));

  const { status, json } = await server.post('/api/runs', { workflow: 'main' });
  await server.settled(json.id);

  expect([status, (await server.get('/api/inbox')).json]).toMatchObject([201, [{ run: json.id, step: 'gate' }]]);
});
