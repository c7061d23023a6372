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
    { workflow: 'a,b', runs: 2, usage: { input_tokens: 200, output_tokens: 20, cost_usd: 0.5 }, unpriced_turns: 0 },
    { workflow: 'free', runs: 1, usage: null, unpriced_turns: 0 },
  ]);

  await server.post(`/api/runs/${id}/retry`);
  await server.settled(id);
  expect((await costs())[0]).toMatchObject({ runs: 2, usage: { cost_usd: 0.75 } });
});

test('spend counts each turn once, on its own day, says which had no price, and outlives a prune and a rename', async () => {
  const think = { id: 'think', prompt: 'Think.' };
  const p = project({
    'countersign.yaml': { agents: { default: { command: './agent' }, quiet: { command: 'echo Done.' } } },
    agent: SCRIPTED_AGENT,
    'workflows/parent/workflow.yaml': { steps: [think, { id: 'below', workflow: 'child' }] },
    'workflows/child/workflow.yaml': { steps: [think, { ...think, id: 'free', agent: 'quiet' }] },
    'workflows/old/workflow.yaml': { contract: '1.0.0', steps: [{ id: 'work', run: 'true' }] },
    'upgrades/2.0.0.yaml': { from: '1.0.0', to: '2.0.0', steps: [think], verify: [{ run: 'false' }] },
  }).setClock('2030-01-07T18:20:00Z');
  await p.cli('run', 'parent');
  await p.setClock('2030-01-07T18:40:00Z').cli('run', 'parent');
  await p.cli('upgrade', 'old');
  await p.setClock('2030-01-09T09:00:00Z').cli('rename', 'child', 'kid');
  expect(await p.json('audit')).toMatchObject({ damage: [] });
  expect((await p.json('prune', '--older-than', '1d')).pruned).toHaveLength(2);
  const server = await serve(p);

  // Midnight in India falls between the two runs.
  const { total, days, workflows, purposes } = (await server.get('/api/spend?days=3&timezone=Asia/Kolkata')).json;

  expect(total).toEqual({
    cost_usd: 1.25,
    side_cost_usd: 0.25,
    input_tokens: 500,
    output_tokens: 50,
    turns: 7,
    unpriced_turns: 2,
  });
  expect(days.map(({ day, cost_usd }) => `${day} ${cost_usd}`)).toEqual([
    '2030-01-07 0.5',
    '2030-01-08 0.75',
    '2030-01-09 0',
  ]);
  expect(workflows.map((row) => [row.workflow, row.cost_usd, row.unpriced_turns])).toEqual([
    ['kid', 0.5, 2],
    ['parent', 0.5, 0],
    ['old', 0.25, 0],
  ]);
  expect(purposes.map(({ purpose }) => purpose)).toEqual(['workflow', 'upgrade']);
  expect((await server.get('/api/spend?days=1&workflow=kid')).json.total.turns).toBe(0);
  expect((await server.get('/api/spend?timezone=Mars')).status).toBe(400);
});
