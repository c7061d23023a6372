import Ajv from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { atGate, GATED, PATIENT } from './support.ts';

test('replies fit the schemas that the document gives them', async () => {
  const p = workflow({
    schedule: { cron: '0 7 1 1 *' },
    inputs: { n: { default: 1 } },
    steps: [
      { id: 'group', steps: [mark('say', 'echo hello')] },
      { ...GATED.steps[0], reviews: ['group'] },
    ],
  });
  // The route that compares runs needs an earlier one that succeeded.
  const gated = p.read('workflows/main/workflow.yaml');
  await p.write({ 'workflows/main/workflow.yaml': { steps: [mark('first')] } }).cli('run', 'main');
  const { server, run, decision } = await atGate(p.write({ 'workflows/main/workflow.yaml': gated }));
  const document = (await server.get('/api/openapi.json')).json;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const known = { name: 'main', run, decision };
  const fits = async (method: string, path: string, body?: object) => {
    const { status, json } = await server.request(
      method.toUpperCase(),
      path.replace(/\{(\w+)\}/g, (_, name) => known[name]),
      { ...PATIENT, body },
    );
    const { schema } =
      document.paths[path][method].responses[status < 300 ? status : 'default'].content['application/json'];
    ajv.validate({ ...schema, components: document.components }, json);
    expect([path, ajv.errors]).toEqual([path, null]);
    return status;
  };

  const readable = Object.entries(document.paths).filter(
    ([path, { get }]) =>
      get?.responses[200].content['application/json'] &&
      !/\{(?!name|run|decision)/.test(path) &&
      !get.parameters.some((given) => given.in === 'query' && given.required),
  );
  for (const [path] of readable) expect([path, await fits('get', path)]).toEqual([path, 200]);
  expect(await fits('post', '/api/decisions/{decision}/answer', { option: 'approve' })).toBe(409);
  for (const path of [
    '/api/decisions/{decision}/present',
    '/api/runs/{run}/cancel',
    '/api/runs/{run}/retry',
    '/api/pause',
  ])
    expect([path, await fits('post', path)]).toEqual([path, 200]);
  expect(readable.length).toBeGreaterThan(12);
});

test('metrics count the fleet, whatever its workflows are called', async () => {
  const p = workflow(GATED, {
    'workflows/a "b\\/workflow.yaml': { steps: [{ id: 'end', stop: 'failed' }] },
  }).setClock();
  const { server } = await atGate(p);
  await server.run(encodeURIComponent('a "b\\'));
  p.advanceClock(90_000);

  const lines = (await server.get('/metrics')).text.trimEnd().split('\n');

  expect(lines).toEqual(
    expect.arrayContaining([
      'countersign_runs{status="waiting"} 1',
      'countersign_runs{status="succeeded"} 0',
      'countersign_oldest_decision_age_seconds 90',
      'countersign_workflow_failing{workflow="a \\"b\\\\"} 1',
      'countersign_http_requests_total{code="201"} 2',
    ]),
  );
  for (const line of lines) expect(line).toMatch(/^(# (HELP|TYPE) \w+ .+|\w+(\{.+\})? [\d.e+-]+)$/);
});
