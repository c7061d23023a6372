import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';

const SCRIPTED_AGENT = `#!/bin/bash
echo '{"type": "usage", "inputTokens": 100, "outputTokens": 10, "costUsd": 0.25}' >&4
echo Done.`;

test("costs add up a workflow's ended runs, and count a retry's turn too", async () => {
  const p = project({
    'countersign.yaml': { agents: { default: { command: './agent' } } },
    agent: SCRIPTED_AGENT,
    'workflows/a,b/workflow.yaml': { steps: [{ id: 'think', prompt: 'Think.', expect: { checks: ['false'] } }] },
    'workflows/free/workflow.yaml': { steps: [{ id: 'work', run: 'true' }] },
  });
  const server = await serve(p);
  const costs = async () => (await server.get('/api/costs?workflow=a,b&workflow=free')).json;
  const { id } = await server.run('a,b');
  await server.run('a,b');
  await server.run('free');

  expect(await costs()).toEqual([
    { workflow: 'a,b', runs: 2, usage: { input_tokens: 200, output_tokens: 20, cost_usd: 0.5 } },
    { workflow: 'free', runs: 1, usage: null },
  ]);

  await server.post(`/api/runs/${id}/retry`);
  await server.settled(id);
  expect((await costs())[0]).toMatchObject({ runs: 2, usage: { cost_usd: 0.75 } });
});
