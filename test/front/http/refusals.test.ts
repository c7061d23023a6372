import { expect, onTestFinished, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { loadRoutes } from '../../../src/front/http/api/load-routes.ts';
import { needs } from '../../support/needs.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { serve, type TestServer } from '../../support/serve.ts';
import { until } from '../../support/wait.ts';
import { GATED, makeToken } from './support.ts';

/** What each route would accept from the right caller. The other routes need no body. */
const BODIES = {
  createRun: { workflow: 'main' },
  answerDecision: { option: 'approve' },
  retractLearning: { why: 'Wrong' },
  retractFinding: { why: 'Wrong' },
  retractDecision: { why: 'Wrong' },
};

/** A step that passes each request on to the server, so that the server finds a step at the other end. */
const RELAY = `
  import { connect, createServer } from 'node:net';
  const relay = createServer((caller) => caller.pipe(connect(process.env.PORT, '127.0.0.1')).pipe(caller));
  relay.listen(0, '127.0.0.1', () => console.log(relay.address().port));`;

function fleet() {
  const relay = { id: 'relay', sandbox: false, env: { PORT: '${{ inputs.port }}' }, run: 'node relay.mjs' };
  return workflow(GATED, {
    'workflows/failing/workflow.yaml': { steps: [{ id: 'fail', run: 'false' }] },
    'workflows/relay/workflow.yaml': { inputs: { port: {} }, steps: [relay] },
    'workflows/relay/relay.mjs': RELAY,
  });
}

/** The same server, as a step calls it. */
async function throughStep(server: TestServer) {
  const { json } = await server.post('/api/workflows/relay/runs', { inputs: { port: server.port } });
  const port = await until(async () => Number((await server.get(`/api/runs/${json.id}/logs/stdout?step=relay`)).text));
  onTestFinished(async () => void (await server.post(`/api/runs/${json.id}/cancel`)));
  return { run: json.id, step: server.through(port) };
}

/** Gives a function that waits until the worker is idle, and then says where each stream of the journal ends. */
async function watchJournal(p: TestProject) {
  const { store, close } = await openApp(findProject(p.root), { environment: p.env });
  onTestFinished(close);
  const runs = store.db.selectFrom('runs').select('id').where('workflow', '<>', 'relay');
  const busy = runs
    .where((run) => run('status', '=', 'queued').or('owner', 'is not', null))
    .union(store.db.selectFrom('due').select('subject as id'));
  return async () => {
    await until(async () => (await busy.execute()).length === 0, 'the worker to be idle');
    return store.db.selectFrom('streams').selectAll().orderBy('id').execute();
  };
}

test('on every route, a call that is refused records nothing', async (context) => {
  needs(context, process.platform === 'linux', "Linux's tables of sockets");
  const p = fleet();
  const server = await serve(p);
  const [read, trigger, { step }, journal] = await Promise.all([
    makeToken(p, 'read', '--scope', 'read'),
    makeToken(p, 'trigger', '--scope', 'trigger'),
    throughStep(server),
    watchJournal(p),
  ]);
  await server.post('/api/workflows/main/runs', { idempotency_key: 'taken' });
  const callers = {
    'no token': (path, body) => server.post(path, body, { token: null }),
    'a read token': (path, body) => server.post(path, body, { token: read }),
    'another origin': (path, body) => server.post(path, body, { headers: { Origin: 'http://127.0.0.1:1' } }),
    'an unknown key': (path, body) => server.post(path, { ...body, surplus: 1 }),
    'an unknown parameter': (path, body) => server.post(`${path}?surplus=1`, body),
    "another caller's key": (path, body) =>
      server.post(path, body, { token: trigger, headers: { 'Idempotency-Key': 'taken' } }),
    'a step with a trigger token': (path, body) => step.post(path, body, { token: trigger }),
    'a step with a full token': (path, body) => step.post(path, body),
    'the operator': (path, body) => server.post(path, body),
  };
  const [failed, waiting] = [await server.run('failing'), await server.run()];
  await server.run('failing');
  await server.run('failing');
  const finding = await until(async () => (await server.get('/api/findings')).json[0], 'a finding');
  const targets = { run: failed.id, decision: waiting.decisions[0].id, finding: finding.id, name: 'main' };
  const codes = new Set();

  for (const [caller, send] of Object.entries(callers)) {
    for (const { id, path } of (await loadRoutes()).filter(({ method }) => method === 'POST')) {
      const address = path.replace(/:(\w+)/g, (_, name) => targets[name] ?? 'x');
      const before = await journal();
      const { status, json } = await send(address, BODIES[id] ?? {});
      if (status < 400) continue;
      codes.add(json.error.code);
      expect(await journal(), `${id} by ${caller}`).toEqual(before);
    }
  }

  const reasons = ['no_token', 'scope', 'bad_origin', 'bad_body', 'bad_query', 'from_step', 'not_found', 'ended'];
  expect([...codes]).toEqual(expect.arrayContaining(reasons));
});

test('a cancel that is recorded is not reported as refused, though the settings keep it from finishing', async () => {
  const p = workflow({ ...GATED, finally: [{ id: 'tidy', run: 'true' }] });
  const server = await serve(p);
  const { id } = await server.run();
  p.write({
    'countersign.yaml': `${p.exists('countersign.yaml') ? p.read('countersign.yaml') : ''}\nsandbox: perhaps\n`,
  });

  expect([200, 202]).toContain((await server.post(`/api/runs/${id}/cancel`)).status);
});

test('a step starts and follows runs with a trigger token, and the record says that it was the step', async (context) => {
  needs(context, process.platform === 'linux', "Linux's tables of sockets");
  const p = fleet();
  const server = await serve(p);
  const [token, { run, step }] = await Promise.all([makeToken(p, 'ci', '--scope', 'trigger'), throughStep(server)]);
  const start = () => step.post('/api/workflows/main/runs', { idempotency_key: 'once' }, { token });

  const { status, json } = await start();

  expect([status, json.started_by]).toEqual([201, { kind: 'agent', name: `a step of ${run}`, channel: 'step' }]);
  expect(await start()).toMatchObject({ status: 200, json: { id: json.id } });
  expect((await step.get(`/api/runs/${json.id}`, { token })).status).toBe(200);
  expect((await step.get(`/api/runs/${run}`, { token })).status).toBe(403);
  const [{ id }] = (await server.settled(json.id)).decisions;
  expect((await step.post(`/api/decisions/${id}/answer`, { option: 'approve' }, { token })).status).toBe(403);
});
