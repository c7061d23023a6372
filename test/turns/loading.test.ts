import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { turn, withAgent } from './support.ts';

const AGENT_CODE = /^src\/runtime\/(turns|agents)\/|\/vendor\/modelcontextprotocol|^node:_http_server$/;

/** The bundle starts each lazy module by a function that is named for its file, and V8's coverage says which ran. */
async function agentCodeRunBy(steps: object[]) {
  const p = withAgent('true', { steps });
  Object.assign(p.env, { NODE_V8_COVERAGE: p.path('coverage') });
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });
  const scripts = readdirSync(p.path('coverage')).flatMap((name) => JSON.parse(p.read('coverage', name)).result);
  const ran = scripts.flatMap(({ url, functions }) => [
    url,
    ...functions.filter(({ ranges }) => ranges[0].count > 0).map(({ functionName }) => functionName),
  ]);
  return ran.filter((name) => AGENT_CODE.test(name));
}

test('a workflow with no agent step loads no agent code', async () => {
  expect(await agentCodeRunBy([{ run: 'true' }])).toEqual([]);
  expect(await agentCodeRunBy([turn('work')])).toContain('src/runtime/turns/executor.ts');
});
