import { expect, test } from 'vitest';
import { resultText } from '../../src/programs/model/tools/result-text.ts';

const said = (text: string) => ({ type: 'text', text });

test.for([
  [{ content: [said('Found.')], structuredContent: { rows: 3 } }, 'Found.\n{"rows":3}'],
  [{ content: [said('{ "b": 2, "a": 1 }')], structuredContent: { a: 1, b: 2 } }, '{ "b": 2, "a": 1 }'],
  [
    { content: [{ type: 'resource_link', uri: 'file:///a', name: 'a' }] },
    '[link to a resource] {"uri":"file:///a","name":"a"}',
  ],
  [{ content: [{ type: 'resource', resource: { uri: 'db://a', text: 'Hi' } }] }, '[resource db://a]\nHi'],
  [{ content: [{ type: 'image', mimeType: 'image/png', data: '' }] }, '[image/png, not shown]'],
] as const)('the MCP result %j reaches the model', ([result, words]) => {
  expect(resultText(result as never)).toBe(words);
});
