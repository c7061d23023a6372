import { expect, test } from 'vitest';
import { until } from '../../support/wait.ts';
import { turn, withAgent } from './support.ts';

const USES = `echo '{"type": "usage", "inputTokens": 90, "outputTokens": 10, "costUsd": 0.1}' >&4`;

test('usage and cost are summed over attempts, steps and children', async () => {
  const p = withAgent(
    `${USES}; [[ $prompt != *"Do twice"* || $prompt == *"last attempt failed"* ]]`,
    { steps: [turn('twice', { retry: 2 }), { workflow: 'child' }] },
    { files: { 'workflows/child/workflow.yaml': { steps: [turn('once')] } } },
  );

  const run = await p.json('run', 'main');

  expect(run.steps[0].history[0].usage).toEqual({ input_tokens: 90, output_tokens: 10, cost_usd: 0.1 });
  expect(run.steps[0].usage).toEqual({ input_tokens: 180, output_tokens: 20, cost_usd: 0.2 });
  expect(run.usage).toEqual({ input_tokens: 270, output_tokens: 30, cost_usd: 0.3 });
  expect((await p.cli('show', run.id)).stdout).toContain('300 tokens and $0.30');
});

test("a turn that passes its step's budget is stopped, fails naming the cause, and is not retried", async () => {
  const p = withAgent(`${USES}; sleep 600`, { steps: [turn('work', { retry: 3, budget: { tokens: 99 } })] });

  const [step] = (await p.json('run', 'main')).steps;

  expect(step).toMatchObject({ status: 'failed', attempts: 1, history: [{ cause: 'budget' }] });
  expect(step.error).toContain("The step's budget of 99 tokens is spent (100 tokens used)");
});

test("a run's spent budget starts no further turn, in a child either, until a person retries the run", async () => {
  const p = withAgent(
    USES,
    { budget: { usd: 0.3 }, steps: [turn('a'), turn('b'), { workflow: 'child' }] },
    { files: { 'workflows/child/workflow.yaml': { steps: [turn('c'), turn('d')] } } },
  );

  const run = await p.json('run', 'main');

  expect(run).toMatchObject({
    status: 'failed',
    usage: { cost_usd: 0.3 },
    error: expect.stringMatching(/"d".*budget/),
  });
  expect(await p.json('retry', run.id)).toMatchObject({ status: 'succeeded', usage: { cost_usd: 0.4 } });
});

test('a budget that the agent gives no figures for is a concern', async () => {
  const p = withAgent('true', { steps: [turn('work', { budget: { usd: 1 } })] });

  const [step] = (await p.json('run', 'main')).steps;

  expect(step.concerns).toEqual([expect.stringContaining('reported no cost')]);
});

test('what a turn used before its runner was killed still counts', async () => {
  const p = withAgent(`${USES}; sleep 600`, { steps: [turn('work', { budget: { tokens: 100 } })] });
  const runner = p.start('run', 'main');
  const { id } = await until(async () => (await p.json('runs'))[0]);
  await until(() => p.exists('.countersign/runs', id, 'steps/work.1-attempt-1/trace.jsonl'));
  await runner.kill();

  const [step] = (await p.json('resume', id)).steps;

  expect(step).toMatchObject({ status: 'failed', attempts: 1, error: expect.stringContaining('100 tokens is spent') });
});
