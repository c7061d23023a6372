import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { fileFinding } from '../../../src/features/pulse/store/record-findings.ts';
import { project, workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { connect } from './support.ts';

test('the list of tools is under 8 KB, and no checkpoint tool takes an argument that skips or hurries', async () => {
  const { client } = await connect(workflow({ steps: [mark('one')] }));

  const listing = await client.listTools();

  expect(Buffer.byteLength(JSON.stringify(listing))).toBeLessThan(8000);
  const takes = (name: string) => Object.keys(listing.tools.find((tool) => tool.name === name).inputSchema.properties);
  expect(takes('respond_checkpoint')).toEqual(['checkpoint_handle', 'session_index', 'option_id', 'note', 'inputs']);
  for (const name of ['present_checkpoint', 'resume_checkpoint'])
    expect(takes(name)).toEqual(['checkpoint_handle', 'session_index']);
});

test('a caller lists, validates, starts and inspects runs, and is told what is wrong with a call', async () => {
  const greet = { id: 'greet', run: 'echo "$WHO $KEY"', env: { WHO: '${{ inputs.who }}' }, secrets: ['KEY'] };
  const p = workflow(
    { description: 'Greets', inputs: { who: { type: 'string' } }, steps: [greet] },
    { 'workflows/broken/workflow.yaml': { steps: [{ rn: 'true' }] }, '.env': 'KEY=the-secret-key' },
  );
  const { call, refused } = await connect(p);

  expect((await call('list_workflows')).workflows).toMatchObject([
    { name: 'broken', errors: 1 },
    { name: 'main', description: 'Greets', inputs: { who: { type: 'string', required: true } }, errors: 0 },
  ]);
  expect(await call('validate_workflow', { workflow: 'broken' })).toMatchObject({
    valid: false,
    problems: [{ line: 2 }],
  });
  p.write({ 'workflows/main/tests/greets.yaml': { inputs: { who: 'Ada' } } });
  expect(await call('test_workflow')).toMatchObject({
    passed: false,
    tests: [{ name: 'greets', problems: [expect.stringContaining('names the secret KEY')] }],
  });
  expect(await refused('start_run', { workflow: 'broken' })).toMatchObject({ problems: [{ severity: 'error' }] });
  expect((await refused('start_run', { workflow: 'main', inputs: { who: 1 } })).code).toBe('bad_input');
  expect((await refused('start_run', { name: 'main' })).message).toContain('"workflow" is missing');
  expect((await refused('start_run', { workflow: 'workflows/main/workflow.yaml' })).code).toBe('not_found');
  expect((await refused('get_rn')).hint).toContain('get_run');
  expect((await refused('get_run', { run: 'r-zzzz' })).code).toBe('not_found');

  const run = await call('start_run', { workflow: 'main', inputs: { who: '$(you)' } });

  expect(run).toMatchObject({ status: 'succeeded', started_by: { kind: 'agent', name: 'editor', channel: 'mcp' } });
  expect((await call('list_runs')).runs).toMatchObject([{ id: run.id }]);
  expect((await call('get_run', { run: run.id.slice(0, 7) })).steps).toMatchObject([
    { id: 'greet', status: 'succeeded' },
  ]);
  expect((await call('get_logs', { run: run.id, step: 'greet' })).logs).toMatchObject([{ stdout: '$(you) ***\n' }]);
});

test('a caller lists findings and reads their evidence', async () => {
  const p = workflow({ steps: [mark('fetch')] });
  const { call } = await connect(p);
  const { id: run } = await call('start_run', { workflow: 'main' });
  const evidence = [{ run, path: 'fetch#1', file: null, text: 'the feed was short' }];
  const report = { workflow: 'main', step: 'fetch', rule: 'concern', subject: 'feed', run, severity: 'low', evidence };
  const app = await openApp(findProject(p.root), { environment: p.env });
  await app.store
    .write((tx) => fileFinding(app, tx, { ...report, message: 'Short', advice: 'Look' }, ENGINE))
    .finally(() => app.close());

  const { findings } = await call('list_findings', { workflow: 'main' });

  expect(findings).toMatchObject([{ rule: 'concern', status: 'open', last_run: run }]);
  expect(await call('get_finding', { finding: findings[0].id })).toMatchObject({ evidence });
});

test('a long inbox is cut, and says where the rest is', async () => {
  const items = Array.from({ length: 53 }, (_, index) => index);
  const { call } = await connect(
    workflow({ steps: [{ for_each: items, parallel: 53, steps: [{ checkpoint: 'Go?' }] }] }),
  );
  await call('start_run', { workflow: 'main' });

  const { decisions, left_out } = await call('list_checkpoints');

  expect([decisions.length, left_out]).toEqual([50, expect.stringMatching(/^3 more.*inbox --json/)]);
});

test('the list of workflows follows an edit', async () => {
  const p = workflow({ steps: [mark('one')] });
  const { call } = await connect(p);
  await call('list_workflows');

  p.write({ 'workflows/main/workflow.yaml': { inputs: { n: { type: 'number', default: 1 } }, steps: [mark('one')] } });

  expect((await call('list_workflows')).workflows).toMatchObject([{ inputs: { n: { default: 1, required: false } } }]);
});

test('a run goes on when its call is given up, and its step finishes when the client hangs up', async () => {
  const p = workflow({ steps: [mark('slow', 'until [ -e go ]; do sleep 0.05; done'), mark('after')] });
  await p.cli('validate');
  const { child, done } = p.startNewProcess('mcp');
  const send = (message: object) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'by hand', version: '1' };
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  child.stdin.write('this is not JSON\n');
  send({ id: 2, method: 'tools/call', params: { name: 'start_run', arguments: { workflow: 'main' } } });
  await until(() => p.marks().length > 0);

  child.stdin.end();
  p.write({ 'workflows/main/go': '' });

  expect((await done).code).toBe(0);
  expect(p.marks()).toEqual(['slow', 'after']);
});

test('numbers in inputs reach a script as the client wrote them', async () => {
  const p = workflow({
    inputs: { version: { type: 'number' }, ids: { type: 'array' } },
    steps: [{ run: 'echo "$SEEN" >> "$STATE_DIR/marks"', env: { SEEN: '${{ inputs.version }} ${{ inputs.ids[0] }}' } }],
  });
  await p.cli('validate');
  const { child, done } = p.startNewProcess('mcp');
  const send = (id: number, method: string, params: string) =>
    child.stdin.write(`{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}\n`);
  const inputs = '{"version":3.10,"ids":[12345678901234567891]}';

  send(1, 'initialize', '{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}');
  send(2, 'tools/call', `{"name":"start_run","arguments":{"workflow":"main","inputs":${inputs}}}`);
  await until(() => p.marks().length > 0);
  child.stdin.end();
  await done;

  expect(p.marks()).toEqual(['3.10 12345678901234567891']);
});

test('an agent is told which signal a run waits for, and can send it', async () => {
  const p = workflow({ steps: [{ id: 'built', wait: { signal: 'built' } }], outputs: { n: 'steps.built.json.n' } });
  const { call } = await connect(p);

  const { id, next } = await call('start_run', { workflow: 'main' });
  const sent = await call('send_signal', { run: id, name: 'built', data: { n: 7 } });

  expect(next).toContain('for the signal "built"');
  expect(sent).toMatchObject({ signal_status: 'delivered', status: 'succeeded', outputs: { n: 7 } });
});

test('a run whose server was killed is carried on by the next, and repeats no finished step', async () => {
  const p = workflow({ steps: [mark('first'), mark('slow', 'until [ -e go ]; do sleep 0.05; done')] });
  const first = await connect(p);
  first.call('start_run', { workflow: 'main' }).catch(() => {});
  await until(() => p.marks().length === 2);
  await first.kill();
  p.write({ 'workflows/main/go': '' });

  const { call } = await connect(p);
  const [{ id, stalled }] = (await call('list_runs')).runs;

  expect(stalled).toBe(true);
  expect((await call('resume_run', { run: id })).status).toBe('succeeded');
  expect(p.marks()).toEqual(['first', 'slow', 'slow']);
});

sqliteTest('outside a project it says so and leaves nothing behind, and it works once there is one', async () => {
  const p = project();
  const { call, refused } = await connect(p);

  expect((await refused('list_workflows')).code).toBe('no_project');
  expect(readdirSync(p.root)).toEqual([]);

  p.write({ 'workflows/main/workflow.yaml': { steps: [mark('one')] } });
  expect((await call('start_run', { workflow: 'main' })).status).toBe('succeeded');
});
