import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/core/limits.ts';
import { needs } from '../../support/needs.ts';
import { CLI, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { serve } from '../../support/serve.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { atGate, GATED, makeToken, refusal } from './support.ts';

const DAY = 24 * 3600 * 1000;

async function operations(server) {
  const { paths } = (await server.get('/api/openapi.json')).json;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/g, 'x')]),
  );
}

test('every route but /healthz needs a token, and a limited token gets only its own', async () => {
  const p = workflow(GATED);
  const server = await serve(p);
  const tokens = {
    none: null,
    read: await makeToken(p, 'r', '--scope', 'read'),
    answer: await makeToken(p, 'a', '--scope', 'answer'),
    trigger: await makeToken(p, 't', '--scope', 'trigger'),
  };
  const all = [
    ...(await operations(server)),
    ['GET', '/'],
    ['GET', '/assets/a.js'],
    ['GET', '/api/nothing'],
    ['PUT', '/'],
  ];

  const admitted = { none: [], read: [], answer: [], trigger: [] };
  for (const [scope, token] of Object.entries(tokens)) {
    for (const [method, path] of all) {
      // A stream of events has no end to wait for.
      const { status } = await server.request(path === '/api/events' ? 'HEAD' : method, path, { token });
      if (status !== 401 && status !== 403) admitted[scope].push(`${method} ${path}`);
    }
  }

  expect(admitted.none).toEqual([]);
  expect((await server.get('/healthz', { token: null })).json).toEqual({ status: 'ok' });
  expect(admitted.read.filter((call) => call.startsWith('POST'))).toEqual([
    'POST /api/verify',
    'POST /api/session/sign-out',
  ]);
  expect(admitted.read).toContain('GET /metrics');
  expect(admitted.answer).toEqual(expect.arrayContaining([...admitted.read, 'POST /api/decisions/x/answer']));
  const beyondReading = admitted.answer.filter((call) => !admitted.read.includes(call));
  expect(beyondReading.filter((call) => !/^POST \/api\/(decisions\/x|passkeys)\b/.test(call))).toEqual([]);
  expect(admitted.trigger.filter((call) => /\/(api|metrics)(?!\/nothing)/.test(call)).sort()).toEqual([
    'GET /api/openapi.json',
    'GET /api/runs/x',
    'GET /api/session',
    'POST /api/runs',
    'POST /api/workflows/x/runs',
  ]);
});

test('a trigger token follows the runs that it started, and no others', async () => {
  const p = workflow(GATED);
  const { server, run } = await atGate(p);
  const token = await makeToken(p, 'ci', '--scope', 'trigger');

  const { json: own } = await server.post('/api/workflows/main/runs', {}, { token });

  expect(own.started_by).toMatchObject({ name: 'ci', channel: 'api' });
  expect((await server.get(`/api/runs/${own.id}`, { token })).status).toBe(200);
  expect(refusal(await server.get(`/api/runs/${run}`, { token }))).toEqual([403, 'scope']);
  const keyed = { idempotency_key: 'daily' };
  await server.post('/api/workflows/main/runs', keyed);
  expect(refusal(await server.post('/api/workflows/main/runs', keyed, { token }))).toEqual([403, 'scope']);
});

test('a token stops working when it is revoked or expires, and its name is then free', async () => {
  const p = workflow(GATED).setClock();
  const server = await serve(p);
  const [kept, brief] = [await makeToken(p, 'ci'), await makeToken(p, 'brief', '--expires', '1d')];
  const session = async (token) => refusal(await server.get('/api/session', { token }));
  expect(await session(kept)).toEqual([200, undefined]);
  expect((await p.json('token', 'create', 'ci')).error.code).toBe('name_taken');

  await p.cli('token', 'revoke', 'ci');
  p.advanceClock(40 * DAY);

  expect([await session(kept), await session(brief)]).toEqual([
    [401, 'token_revoked'],
    [401, 'token_expired'],
  ]);
  expect(await session(server.token)).toEqual([200, undefined]);
  expect(await session(await makeToken(p, 'ci'))).toEqual([200, undefined]);
  expect((await p.json('token', 'list')).map(({ name }) => name)).toEqual(['ci']);
  expect((await p.json('audit')).ok).toBe(true);
});

sqliteTest('the store holds neither a token nor its cookie, and audit sees a token that was planted', async () => {
  const p = workflow(GATED);
  const server = await serve(p);
  const cookie = (await server.signIn()).headers.Cookie.split('=')[1];
  await server.stop();
  const folder = p.path('.countersign/store');
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ name }) => readFileSync(join(folder, name), 'latin1')).join();

  const { default: Sqlite } = await import('better-sqlite3');
  new Sqlite(join(folder, 'countersign.db'))
    .exec("insert into tokens (id, name, scope, hash, createdAt) values ('t-x', 'x', 'full', 'x', 1)")
    .close();

  expect([stored.includes('token.created'), stored.includes(server.token), stored.includes(cookie)]).toEqual([
    true,
    false,
    false,
  ]);
  expect((await p.json('audit')).damage).toEqual([{ place: 'project', problem: expect.stringContaining('"tokens"') }]);
});

sqliteTest(
  'no step can read a sign-in link from the output of serve, in a file or in the log of a service',
  async (context) => {
    needs(context, HAS_SANDBOX, 'bubblewrap');
    const p = workflow({ steps: [{ id: 'read', run: 'cat ../../serve.log' }] }, { 'serve.log': '' });
    const logged = p.spawn('sh', ['-c', 'exec "$@" > serve.log', 'sh', process.execPath, CLI, 'serve', '--port', '0']);
    await until(() => p.read('serve.log').includes('token=cs_'), 'the link');
    await logged.stop();

    expect((await p.json('run', 'main')).steps[0].error).toContain('serve.log: Permission denied');
    const service = await serve(p, '--no-link');
    expect([service.url, (await p.json('token', 'list')).length]).toEqual([service.origin, 1]);
  },
);

test('the link becomes a cookie that outlives a restart, until its token is revoked', async () => {
  const p = workflow(GATED);
  const first = await serve(p);
  const { status, headers } = await first.get(`//runs/r-1?tab=logs&token=${first.token}`, { token: null });
  expect([status, headers.location]).toEqual([303, '/runs/r-1?tab=logs']);
  expect(headers['set-cookie'][0]).toMatch(/HttpOnly.*SameSite=Lax/);
  const browser = await first.signIn();
  await first.stop();

  const second = await serve(p);
  const { json: session } = await second.get('/api/session', browser);
  expect(session).toMatchObject({ channel: 'web', scope: 'full' });
  expect((await second.get('/api/session')).json.channel).toBe('api');

  await p.cli('token', 'revoke', session.name);
  expect(refusal(await second.get('/api/session', browser))).toEqual([401, 'token_revoked']);
});

test('signing out ends that one session, on every server, with its open streams', async () => {
  const p = workflow(GATED);
  const [{ server, run }, other] = await Promise.all([atGate(p), serve(p)]);
  const [replaced, phone] = [await server.signIn(), await server.signIn()];
  const again = await server.get(`/?token=${server.token}`, replaced);
  const laptop = { token: null, headers: { Cookie: again.headers['set-cookie'][0].split(';')[0] } };
  const streams = [await other.listen('/api/events', laptop), await other.listen(`/api/runs/${run}/events`, laptop)];
  const phoneStream = await other.listen('/api/events', phone);
  expect((await other.get('/api/session', laptop)).status).toBe(200);

  expect((await server.post('/api/session/sign-out', {}, laptop)).status).toBe(200);

  for (const each of [server, other]) {
    for (const browser of [laptop, replaced])
      expect(refusal(await each.get('/api/session', browser))).toEqual([401, 'signed_out']);
    expect((await each.get('/api/session', phone)).status).toBe(200);
  }
  // A tab's late request must not cost the browser the cookie that has replaced this one.
  expect((await server.get('/api/session', replaced)).headers['set-cookie']).toBeUndefined();
  await until(() => streams.every(({ isClosed }) => isClosed), 'the streams to close');
  expect(phoneStream.isClosed).toBe(false);
  expect((await server.get('/api/session', await server.signIn())).status).toBe(200);
  expect((await p.json('audit')).ok).toBe(true);
});

test("a script's token cannot pass for a browser, and a pasted link signs one in", async () => {
  const p = workflow(GATED);
  const server = await serve(p);
  const [name, cookie] = (await server.signIn()).headers.Cookie.split('=');
  const token = await makeToken(p, 'script');
  const { url } = await p.json('token', 'create', 'phone', '--sign-in');

  expect(refusal(await server.get(`/?token=${token}`, { token: null }))).toEqual([403, 'not_sign_in']);
  expect((await server.get('/api/session', { token: null, headers: { Cookie: `${name}=${token}` } })).status).toBe(401);
  expect((await server.get('/api/session', { token: cookie })).status).toBe(401);
  const pasted = await server.post('/upgrades', `token=${encodeURIComponent(url)}`, { token: null });
  expect([pasted.status, pasted.headers.location]).toEqual([303, '/upgrades']);
});

test('only loopback and public_url are answered to, and only their own pages may call', async () => {
  const p = workflow(GATED, { 'countersign.yaml': { public_url: 'https://ops.example.com/' } });
  const server = await serve(p);
  const start = async (headers) => refusal(await server.post('/api/workflows/main/runs', {}, { headers }));

  for (const Host of ['other.example', 'localhost.other.example', 'ops.example.com.other.example'])
    expect(await start({ Host })).toEqual([403, 'bad_host']);
  for (const Origin of ['https://other.example', 'null', 'http://127.0.0.1:1', 'http://ops.example.com'])
    expect(await start({ Origin })).toEqual([403, 'bad_origin']);
  expect(await start({ 'Sec-Fetch-Site': 'same-site' })).toEqual([403, 'bad_origin']);
  expect((await server.get('/api/runs')).json).toEqual([]);

  const outside = { Host: 'ops.example.com', Origin: 'https://ops.example.com' };
  for (const headers of [outside, { Origin: outside.Origin }, { Origin: server.origin }, { Host: 'localhost:9' }])
    expect(await start(headers)).toEqual([201, undefined]);
  expect((await server.get(`/?token=${server.token}`, { headers: outside })).headers['set-cookie'][0]).toContain(
    'Secure',
  );

  p.write({ 'countersign.yaml': `${p.read('countersign.yaml')}\nsandbox: perhaps\n` });
  expect((await server.get('/api/problems', { headers: outside })).json).toMatchObject([{ file: 'countersign.yaml' }]);
});

test('failed sign-ins are limited, and the operator is not locked out by them', async () => {
  const server = await serve(workflow(GATED));

  const replies = await Promise.all(
    Array.from({ length: LIMITS.failedSignIns + 5 }, (_, n) => server.get('/api/status', { token: `cs_${n}` })),
  );

  const limited = replies.filter(({ status }) => status === 429);
  expect([limited.length, Number(limited[0].headers['retry-after']) > 0]).toEqual([5, true]);
  expect((await server.get('/api/status')).status).toBe(200);
  expect((await server.get('/api/status', await server.signIn())).status).toBe(200);
  // A browser with an old cookie is still sent to the sign-in form.
  const browser = await server.signIn();
  await server.post('/api/session/sign-out', {}, browser);
  expect(refusal(await server.get('/api/session', browser))).toEqual([401, 'signed_out']);
});

test('a body past the limit is refused, whether or not it gives its length', async () => {
  const server = await serve(workflow(GATED));
  const body = JSON.stringify({ inputs: { text: 'x'.repeat(LIMITS.requestBytes) } });

  for (const headers of [{}, { 'Transfer-Encoding': 'chunked' }]) {
    const reply = await server.post('/api/workflows/main/runs', body, {
      headers: { Connection: 'keep-alive', ...headers },
    });
    expect(refusal(reply)).toEqual([413, 'too_large']);
  }
});

test('a step can neither make a token nor start a server for one', async () => {
  const call = (words: string) => `env -i ${process.execPath} ${CLI} ${words} --json || true`;
  const p = workflow({
    steps: ['token create mine', 'serve --port 0'].map((words, n) => ({
      id: `s${n}`,
      sandbox: false,
      run: call(words),
    })),
  });
  if (p.database) p.write({ '.env': `DATABASE_URL=${p.database.url}\n` });

  const { id } = await p.json('run', 'main');

  const codes = (await p.json('logs', id)).map(({ stdout }) => JSON.parse(stdout).error.code);
  expect(codes).toEqual(['from_step', 'from_step']);
  expect(await p.json('token', 'list')).toEqual([]);
});
