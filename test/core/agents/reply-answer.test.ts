import { expect, test } from 'vitest';
import { extractAnswer } from '../../../src/core/agents/reply-answer.ts';
import { splitThinking } from '../../../src/core/agents/thinking.ts';

const YES = '{"ok": true}';
const NO = '{"ok": false}';
const block = (code: string, language = 'json') => `\n\`\`\`${language}\n${code}\n\`\`\`\n`;

test.for([
  `<think>maybe ${NO}</think>\n${YES}`,
  `<think>maybe ${NO}</think>${YES}`,
  `<thinking>${block(NO)}</thinking>\n${YES}`,
  `Say ${block(NO)} or {"ok": [ ...\n</think>\n\n${YES}`,
  `${YES}\n<reasoning>${block(NO)}</reasoning>`,
  `I checked example.com [1].${block(YES)}Nothing else was wrong.`,
  `Here is the draft:${block(YES, '')}`,
  `I ran:${block(`curl -d '${NO}'`, 'sh')}${block(YES)}It printed:${block('3 passed', '')}`,
  `${block(YES)}A failure looks different, for example:${block(NO)}`,
  `The task said:\n> ${NO}\n\n${YES}`,
  `First attempt:${block(NO)}That missed a case.\n${YES}`,
  `${block(NO)}No, wait.\n**Final answer:** ${YES}`,
  `It is ${YES}, given {"retries": 3}.${block('{ "ok":true }').replaceAll('\n', '\r\n')}`,
  `It had no <think> tag.\n<answer>${YES}</answer>`,
  `1. The result:\n   ~~~JSON\n   ${YES}\n   ~~~`,
])('the answer is found in %j', (reply) => {
  expect(extractAnswer(reply)).toEqual({ ok: true });
});

test.for([
  [`${block(YES)}${block(NO)}`, 'more than one'],
  [`${block(NO)}\n${YES}`, 'more than one'],
  [`${block(NO)}On reflection it is ${YES}.`, 'more than one'],
  [`My verdict is ${YES}. Otherwise I send:${block(NO)}`, 'more than one'],
  [`${block(YES)}The wrong answer:${block(NO)}`, 'more than one'],
  [`${block(YES)}Had it failed, the answer would be:${block(NO)}`, 'as an example'],
  [`I could not check. Here is an example of a result:${block(YES)}`, 'as an example'],
  [`I cannot say ${YES} here.`, 'within a sentence'],
  [`${block(NO)}Final:${block('{"ok": true,}')}`, 'not valid'],
  [`{"checks": [\n${YES}\n`, 'cut off'],
])('no answer is guessed from %j', ([reply, why]) => {
  expect(() => extractAnswer(reply)).toThrow(why);
});

test.for([
  ['All is well [1], and [ ] is left.', undefined],
  [`<think>${block(NO)}`, undefined],
  [`<think>${NO}</think>I cannot tell.`, undefined],
  ['<think>3?</think> 42', 42],
  ['<think>a</think>\n[1, 2]', [1, 2]],
  ['<think>a</think>\n{"tip": "End with </think> or ``` or }"}', { tip: 'End with </think> or ``` or }' }],
  [block('{"id": 9007199254740993}'), { id: '9007199254740993' }],
] as const)('%j gives %j', ([reply, answer]) => {
  expect(extractAnswer(reply)).toEqual(answer);
});

test.for([
  ['<think>No.</think>\n\nYes.', 'No.', 'Yes.'],
  ['No.\n</think>\nYes.', 'No.\n', 'Yes.'],
  ['<think>No', 'No', ''],
  ['Write\n<think>\nthen\n</think>\n', '', 'Write\n<think>\nthen\n</think>\n'],
])('the thinking is parted from %j', ([message, thought, said]) => {
  expect(splitThinking(message)).toEqual({ thought, said });
});
