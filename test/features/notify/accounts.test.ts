import { expect, test } from 'vitest';
import { causeOf } from '../../../src/programs/turn/causes.ts';
import { project } from '../../support/project.ts';
import { receiver, settings } from './support.ts';

const PLAN = 'You exceeded your current quota, please check your plan and billing details.';

test.for([
  [429, `${PLAN} For more information on this error, read the docs`, 'no_credit'],
  [429, '{"error":{"code":"project_spend_limit_exceeded"}}', 'no_credit'],
  [400, 'Your credit balance is too low to access the Anthropic API.', 'no_credit'],
  [400, 'You have reached your specified workspace API usage limits.', 'no_credit'],
  [429, 'RESOURCE_EXHAUSTED: Your project has exceeded its monthly spending cap.', 'no_credit'],
  [429, 'Your prepayment credits are depleted.', 'no_credit'],
  [429, `${PLAN} Quota exceeded for metric: requests, limit: 0, model: pro. Please retry in 5s.`, 'no_credit'],
  [402, 'Pay first', 'no_credit'],
  [undefined, 'Quota exceeded. Check your plan and billing details.', 'no_credit'],
  [undefined, 'Your workspace is out of credits.', 'no_credit'],
  [429, `${PLAN} Quota exceeded for metric: requests, limit: 10. Please retry in 5s.`, 'usage_limit'],
  [429, `${PLAN} For more information on this error, head to: ai.google.dev`, 'usage_limit'],
  [429, 'Rate limit reached. Try again in 20s, or add a payment method at /account/billing.', 'usage_limit'],
  [undefined, "You've hit your usage limit. Purchase more credits or try again at 5:11 AM.", 'usage_limit'],
  [undefined, "You're out of usage credits · resets 3pm. You've hit your limit", 'usage_limit'],
  [429, 'Rate limit: 0 requests left', 'usage_limit'],
] as const)('%s %j has the cause %s', ([status, words, cause]) => {
  expect(causeOf(status, words)).toBe(cause);
});

async function fleet() {
  const hook = await receiver();
  const asks = { steps: [{ prompt: 'Go.' }] };
  const p = project({ 'workflows/one/workflow.yaml': asks, 'workflows/two/workflow.yaml': asks });
  const use = (command: string) => p.write(settings([{ webhook: hook.url }], { agents: { default: { command } } }));
  return { hook, p, use };
}

test('an account with no credit fails each run, and is one notice for the fleet', async () => {
  const { hook, p, use } = await fleet();
  use('echo "429 insufficient_quota" >&2; exit 75');

  for (const name of ['one', 'two'])
    expect((await p.json('run', name)).steps[0].history).toMatchObject([{ status: 'failed', cause: 'no_credit' }]);
  await use('echo Done.').cli('run', 'one');

  expect(hook.types()).toEqual(['agent.no_credit', 'agent.recovered']);
});

test('a usage limit is told once it has lasted, and only once', async () => {
  const { hook, p, use } = await fleet();
  use('echo "Try again in 40m" >&2; exit 75');

  const { id } = await p.setClock('2030-01-07T09:00:00Z').json('run', 'one', '--no-wait');
  expect(hook.types()).toEqual([]);
  await p.setClock('2030-01-07T09:41:00Z').cli('resume', id, '--no-wait');
  expect(hook.types()).toEqual(['agent.limited']);
  await p.setClock('2030-01-07T10:22:00Z').cli('resume', id, '--no-wait');
  await use('echo Done.').setClock('2030-01-07T11:30:00Z').cli('resume', id, '--no-wait');

  expect(hook.types()).toEqual(['agent.limited', 'agent.recovered']);
});
