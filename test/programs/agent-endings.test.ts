import { RequestError } from '@agentclientprotocol/sdk/unstable';
import { expect, test } from 'vitest';
import { diagnose } from '../../src/programs/acp/diagnose.ts';
import { GeminiCalls } from '../../src/programs/acp/gemini-calls.ts';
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

const ended = (reason: string) => `call\n"finishReason":"${reason}"\n`;

test.for([
  [ended('MALFORMED_FUNCTION_CALL') + ended('STOP'), 'message', undefined],
  [ended('STOP') + ended('STOP'), 'tool', undefined],
  ['', 'message', undefined],
  [ended('MAX_TOKENS'), 'message', 'most tokens'],
  [ended('MALFORMED_FUNCTION_CALL'), 'retry', 'MALFORMED'],
  [`${ended('STOP')}call\n`, 'message', 'broke off'],
  [ended('STOP'), 'retry', 'no reply'],
  ['', 'tool', 'no reply'],
] as const)("Gemini CLI's hooks log %j, and it was last seen at a %s: the fault is %s", ([log, activity, fault]) => {
  const calls = new GeminiCalls({ path: '/home', read: (name) => (name.endsWith('.log') ? log : ''), write() {} });
  calls.saw(activity);

  if (fault) expect(() => calls.requireFinished()).toThrow(fault);
  else expect(() => calls.requireFinished()).not.toThrow();
});

test.for([
  ['billing_error', 'Pay first', undefined, 'no_credit'],
  ['rate_limit', "You've hit your monthly spend limit", undefined, 'no_credit'],
  ['rate_limit', "You've hit your monthly spend limit", Date.now() + 3_600_000, 'usage_limit'],
] as const)("Claude Code's %s %j, with the reset %s, is %s", ([errorKind, words, resetsAt, cause]) => {
  expect(diagnose(new RequestError(-32603, words, { errorKind }), resetsAt).cause).toBe(cause);
});
