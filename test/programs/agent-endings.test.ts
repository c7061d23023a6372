import { expect, test } from 'vitest';
import { realAgent } from '../support/real-agent.ts';
import { type Answer, provider } from './scripted-provider.ts';
import { oneTurn, withAgent } from './support.ts';

const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 100, thoughtsTokenCount: 50 };
const piece = (part: object, finishReason?: string) => ({
  candidates: [{ content: { role: 'model', parts: [part] }, finishReason }],
  usageMetadata,
});
const WORK = [
  piece({ text: 'On it.' }),
  piece({ functionCall: { name: 'run_shell_command', args: { command: 'true' } } }, 'STOP'),
];

/** A turn of the real Gemini CLI, whose model calls a tool and then gives this answer. */
async function turnEndingIn(context, last: Answer) {
  const model = await provider((_, call) => (call === 0 ? WORK : last));
  const p = oneTurn(undefined);
  withAgent(p, realAgent(context, p, 'gemini', model));
  return p.json('run', 'main', '--no-wait');
}

test('a safety stop fails a turn of the real Gemini CLI, and its thoughts are counted', async (context) => {
  const run = await turnEndingIn(context, [piece({ text: 'The first ha' }, 'SAFETY')]);

  expect(run).toMatchObject({ error: expect.stringContaining('SAFETY'), usage: { output_tokens: 300 } });
});

test('a spending cap is found behind the rate limit that the real Gemini CLI reports', async (context) => {
  const error = { code: 429, message: 'Your project has exceeded its spending cap.' };

  const run = await turnEndingIn(context, { status: 429, error });

  expect(run.steps[0].history).toMatchObject([{ status: 'failed', cause: 'no_credit' }]);
});
