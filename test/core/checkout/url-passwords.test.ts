import { expect, test } from 'vitest';
import { urlPasswords } from '../../../src/core/checkout/url-passwords.ts';
import { compileWorkflow } from '../../../src/core/workflow/compile/compile.ts';
import { YamlFile } from '../../../src/core/yaml/yaml-file.ts';

const TOKEN = 'ghp_0123456789abcdefghij';

function passwordsOf(workflows: Record<string, object>, inputs = {}) {
  const definitions = Object.entries(workflows).map(([name, spec]) => {
    const yaml = JSON.stringify(spec, null, 1);
    const { workflow } = compileWorkflow(name, new YamlFile(name, yaml), () => ({ name, text: '' }), []);
    return [name, { workflow, yaml }] as const;
  });
  return urlPasswords(new Map(definitions), 'main', inputs);
}

test.each([
  ['written out', { steps: [{ checkout: 'https://bot:p%40ss@host/a' }] }, {}, ['p@ss']],
  ['as the user name', { steps: [{ checkout: `https://${TOKEN}:x-oauth-basic@host/a` }] }, {}, [TOKEN]],
  ['the name of a secret', { steps: [{ checkout: 'https://bot:$TOKEN@host/a' }] }, {}, []],
  ['no password', { steps: [{ checkout: 'https://bot@host/a' }] }, {}, []],
  ['no checkout', { inputs: { a: null }, steps: [{ run: 'true' }] }, { a: 'https://bot:pass@host' }, []],
  [
    'in an input and in the default that it replaces',
    { inputs: { a: { default: 'http://a:first@host' } }, steps: [{ checkout: '${{ inputs.a }}' }] },
    { a: 'http://a:second@host' },
    ['first', 'second'],
  ],
  [
    'put together in a variable',
    {
      inputs: { a: null },
      vars: { url: "${{ 'https://bot:' + inputs.a + '@host' }}" },
      steps: [{ checkout: '${{ vars.url }}' }],
    },
    { a: 'pass' },
    ['pass'],
  ],
  [
    'in a list of items',
    { steps: [{ for_each: [{ url: 'https://bot:pass@host' }], steps: [{ checkout: '${{ item.url }}' }] }] },
    {},
    ['pass'],
  ],
  [
    'passed to a child whose URL depends on an item',
    { inputs: { a: null }, steps: [{ workflow: 'child', inputs: { key: '${{ inputs.a }}' } }] },
    { a: 'pass' },
    ['pass'],
  ],
])('a password in a URL: %s', (_, main, inputs, expected) => {
  const child = {
    inputs: { key: null },
    steps: [{ for_each: ['a'], steps: [{ checkout: 'https://bot:${{ inputs.key }}@host/${{ item }}' }] }],
  };
  expect(passwordsOf(JSON.stringify(main).includes('child') ? { main, child } : { main }, inputs)).toEqual(expected);
});
