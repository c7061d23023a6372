import { chmodSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, project, workflow } from '../../support/project.ts';
import { serve, serveInNewProcess } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { GATED, HOLD, letGo } from './support.ts';

test('serve prints a link that signs in, and keeps its token out of the log', async () => {
  const p = workflow(GATED);
  const { output, stop } = p.startNewProcess('serve', '--port', '0');

  const link = await until(() => /http:\/\/127\.0\.0\.1:\d+\/\?token=(\w+)\s/.exec(output.stdout));
  const { status } = await fetch(link[0].trim(), { redirect: 'manual' });
  const { code, stderr } = await stop();

  expect([status, code]).toEqual([303, 0]);
  expect(stderr).toContain('signed in');
  expect(stderr).not.toContain(link[1]);
});

test('SIGTERM lets a run finish, answers meanwhile, and then closes its streams', async () => {
  const p = workflow({ steps: [mark('slow', HOLD), mark('last')] });
  const server = await serveInNewProcess(p);
  const stream = await server.listen();
  const { json: run } = await server.post('/api/workflows/main/runs');
  await until(() => p.marks().length > 0);

  server.process.child.kill('SIGTERM');
  await until(async () => (await server.get('/healthz', { token: null })).json.status === 'draining');
  expect((await server.get(`/api/runs/${run.id}`)).json.status).toBe('running');
  letGo(p);
  const { code, json } = await server.process.done;

  expect([code, json.url, p.marks()]).toEqual([0, server.url, ['slow', 'last']]);
  await until(() => stream.isClosed);
  expect(server.log).toContainEqual(
    expect.objectContaining({ level: 'info', event: 'http.request', path: '/api/workflows/main/runs', status: 201 }),
  );
});

test('runs that are started over HTTP keep to the limit on runs at once', async () => {
  const p = workflow({ steps: [mark('slow', HOLD)] });
  const server = await serve(p, '--max-runs', '1');

  const { json: first } = await server.post('/api/workflows/main/runs');
  await until(() => p.marks().length > 0);
  const { json: second } = await server.post('/api/workflows/main/runs');
  letGo(p);
  const [one, two] = [await server.settled(first.id), await server.settled(second.id)];

  expect([one.status, two.status]).toEqual(['succeeded', 'succeeded']);
  expect(two.steps[0].started_at >= one.finished_at).toBe(true);
});

test('a port in use is named, and leaves no token behind', async () => {
  const p = workflow(GATED);
  const { port } = await serve(p);

  const { code, stderr } = await p.cli('serve', '--port', port);

  expect(code).toBe(1);
  expect(stderr).toContain(`Port ${port} is in use`);
  expect(await p.json('token', 'list')).toHaveLength(1);
});

sqliteTest('a damaged store is named', async () => {
  const p = workflow(GATED, { '.countersign/store/countersign.db': 'not a database'.repeat(100) });

  const { code, json } = await p.cli('serve', '--port', '0', '--json');

  expect([code, json.error.code]).toEqual([1, 'store_damaged']);
});

sqliteTest('a folder that cannot be written is named', async ({ onTestFinished }) => {
  const p = workflow(GATED);
  chmodSync(p.root, 0o555);
  onTestFinished(() => chmodSync(p.root, 0o755));
  // Root is held to a folder's mode only without this capability.
  const asUser =
    process.getuid() === 0 ? ['setpriv', '--bounding-set', '-dac_override', '--inh-caps', '-all'] : ['env'];

  const { code, json } = await p.spawn(asUser[0], [
    ...asUser.slice(1),
    process.execPath,
    CLI,
    'serve',
    '--port',
    '0',
    '--json',
  ]).done;

  expect([code, json.error.code]).toEqual([1, 'no_access']);
});

sqliteTest('outside a project it serves nothing, and makes nothing', async () => {
  const p = project();

  const { code, json } = await p.cli('serve', '--port', '0', '--json');

  expect([code, json.error.code, readdirSync(p.root)]).toEqual([2, 'no_project', []]);
});
