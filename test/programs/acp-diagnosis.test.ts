import { RequestError } from '@agentclientprotocol/sdk/unstable';
import { expect, test } from 'vitest';
import { diagnose } from '../../src/programs/acp/diagnose.ts';
import { GeminiCalls } from '../../src/programs/acp/gemini-calls.ts';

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
