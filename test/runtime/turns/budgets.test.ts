import { expect, test } from 'vitest';
import { mayStartBeside } from '../../../src/core/next/budgets.ts';
import { posingAs, withAgent as withSettings } from '../../programs/support.ts';
import { workflow } from '../../support/project.ts';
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
  const trace = `.countersign/runs/${id}/steps/work.1-attempt-1/trace.jsonl`;
  await until(() => p.exists(trace) && p.read(trace).endsWith('\n'));
  await runner.kill();

  const [step] = (await p.json('resume', id)).steps;

  expect(step).toMatchObject({ status: 'failed', attempts: 1, error: expect.stringContaining('100 tokens is spent') });
});

test('turns that share a budget are all stopped when their sum passes it, in parallel children too', async () => {
  const p = withAgent(
    `${USES}; sleep 600`,
    {
      budget: { tokens: 250 },
      steps: [{ parallel: 3, steps: [turn('own'), ...['a', 'b'].map((id) => ({ id, workflow: 'child' }))] }],
    },
    { files: { 'workflows/child/workflow.yaml': { steps: [turn('work')] } } },
  );

  const run = await p.json('run', 'main');

  expect(run).toMatchObject({ status: 'failed', usage: { input_tokens: 270 } });
  expect(run.steps.find(({ id }) => id === 'own').history).toMatchObject([
    { cause: 'budget', error: expect.stringContaining('250 tokens is spent (300 tokens used)') },
  ]);
});

test('what a child used before it began to wait counts for its siblings, and only once', async () => {
  const child = { steps: [turn('work'), { wait: { signal: 'go' } }] };
  const later = [{ id: 'pause', wait: { signal: 'start' } }, turn('fits'), turn('over')];
  const p = withAgent(
    USES,
    {
      budget: { tokens: 200 },
      steps: [{ parallel: 3, steps: [{ workflow: 'child' }, { id: 'later', steps: later }] }],
    },
    { files: { 'workflows/child/workflow.yaml': child } },
  );
  const { id } = await p.json('run', 'main');

  await p.cli('signal', id, 'start');

  const { steps } = await p.json('show', id);
  expect(steps.filter(({ kind }) => kind === 'agent')).toMatchObject([
    { id: 'fits', status: 'succeeded' },
    { id: 'over', attempts: 0, error: expect.stringContaining('(200 tokens used)') },
  ]);
});

test('turns whose cost is reported late run together only if the budget covers them all', () => {
  const budget = { whose: '', limit: { usd: 1 }, spent: { inputTokens: 0, outputTokens: 0, costUsd: 0.4 } };
  const allowed = (usd: number, reportsCost = 'late') => ({ allowance: { usd }, used: undefined, reportsCost });

  expect(mayStartBeside(budget, allowed(0.6), [])).toBe(true);
  expect(mayStartBeside(budget, allowed(0.6), [allowed(0.6)])).toBe(false);
  expect(mayStartBeside(budget, allowed(0.6, 'live'), [allowed(0.6)])).toBe(false);
  expect(mayStartBeside(budget, allowed(0.6, 'live'), [allowed(0.6, 'live')])).toBe(true);
  expect(mayStartBeside(budget, allowed(0.6, 'never'), [allowed(0.6)])).toBe(true);
  expect(mayStartBeside(budget, allowed(0.6), [allowed(0.6, 'never')])).toBe(true);
  expect(mayStartBeside(budget, allowed(0.2), [allowed(0.2), allowed(0.2)])).toBe(true);
  expect(mayStartBeside({ ...budget, limit: { tokens: 9 } }, allowed(0.6), [allowed(0.6)])).toBe(true);
});

test('a turn that must wait for a late cost says why, and does not start if the budget is then spent', async () => {
  const steps = ['a', 'b'].map((id) => ({ id, prompt: 'Work.' }));
  const p = workflow({ budget: { usd: 1 }, steps: [{ parallel: 2, steps }] });
  const spends = "say('Done.'); update('usage_update', { used: 10, size: 100, cost: { amount: 1, currency: 'USD' } })";
  withSettings(p, posingAs(p, 'opencode', spends));

  const { stdout, stderr } = await p.cli('run', 'main');

  expect(stdout + stderr).toContain('queued behind turns that may spend the budget');
  expect(await p.json('runs', 'main')).toMatchObject([{ status: 'failed', usage: { cost_usd: 1 } }]);
});
