import { expect, test } from 'vitest';
import { textOf } from '../../../src/core/json/spelling.ts';
import { readTypedInputs, resolveInputs } from '../../../src/core/workflow/inputs.ts';

const given = (type: string, text: string) => {
  const workflow = { name: 'main', inputs: { x: { type } } };
  return resolveInputs(workflow, readTypedInputs(workflow, { x: text })).x;
};

test('inputs on a command line keep their spelling', () => {
  expect(textOf(given('number', '3.20'))).toBe('3.20');
  expect(textOf(given('object', '{"a":[3.10, "b"]}'))).toBe('{"a":[3.10,"b"]}');
});

test.for([
  ['[1,2', 'it ends after character 4, and needs a "," or the closing "]"'],
  ['[a, b]', 'at character 2 it has a, and needs a value, with any text in double quotes'],
  ['[1,]', 'at character 4 it has ], and needs a value'],
  ['["a]', 'at character 2 it has "a, and needs a value'],
  ["[{'a': 1}]", "at character 3 it has 'a', and needs a key in double quotes"],
  ['[{"a" 1}]', 'at character 7 it has 1, and needs a ":"'],
  ['[{}, []] x', 'at character 10 it has x, and needs nothing more'],
])('the input %s is refused with what is wrong and where', ([text, fault]) => {
  expect(() => given('array', text)).toThrow(`is not valid JSON: ${fault}`);
});
