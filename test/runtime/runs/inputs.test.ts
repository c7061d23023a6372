import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';

const inputs = {
  topic: { type: 'string' },
  limit: { type: 'number', default: 3 },
  dry: { type: 'boolean', default: false },
  tags: { type: 'array', default: [] },
  extra: { type: 'object', default: {} },
};
const flags = (...pairs) => pairs.flatMap((pair) => ['-i', pair]);

test('unknown, missing and mistyped inputs are all named at once, and nothing runs', async () => {
  const p = workflow({ inputs, steps: [mark('work')] });

  const { code, stderr } = await p.cli(
    'run',
    'main',
    ...flags('topik=x', 'limit=many', 'dry=1', 'tags={}', 'extra=null'),
  );

  expect(code).toBe(2);
  expect(stderr).toContain('no input "topik". Did you mean "topic"?');
  expect(stderr).toContain('"topic" is required');
  for (const name of ['limit', 'dry', 'tags', 'extra']) expect(stderr).toContain(`"${name}" has the type`);
  expect((await p.cli('run', 'main', ...flags('topic=x', 'limit=1e999'))).code).toBe(2);
  expect((await p.cli('run', 'main', ...flags('topic'))).code).toBe(2);
  expect(p.exists('.countersign')).toBe(false);
});

test('typed inputs are read as their declared types', async () => {
  const p = workflow({ inputs, steps: [{ set: { next: 'inputs.limit + 1' } }], outputs: { next: 'vars.next' } });

  const run = await p.json('run', 'main', ...flags('topic=007=x', 'limit=2.5', 'dry=TRUE', 'tags=["a"]'));

  expect(run.inputs).toEqual({ topic: '007=x', limit: 2.5, dry: true, tags: ['a'], extra: {} });
  expect(run.outputs).toEqual({ next: 3.5 });
});

test.each([
  ['a missing field', { when: 'steps.data.json.absent == 1', ...mark('guarded') }, 'absent'],
  ['a value that is not true or false', { when: 'steps.data.json.count', ...mark('guarded') }, 'true or false'],
  ['a loop condition', { id: 'guarded', while: 'steps.data.json.count > "x"', steps: [mark('inner')] }, 'evaluate'],
])('a condition fails its step on %s, and is never just false', async (_, step, cause) => {
  const p = workflow({ steps: [{ id: 'data', run: `echo '{"count": 1}'` }, step, mark('after')] });

  const { code, json: run } = await p.cli('run', 'main', '--json');

  expect(code).toBe(1);
  expect(run.steps.at(-1)).toMatchObject({ id: 'guarded', status: 'failed', error: expect.stringContaining(cause) });
  expect(p.marks()).toEqual([]);
});
