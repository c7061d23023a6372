import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';

test('sets takes the fields that a step gives, and leaves the other variables as they were', async () => {
  const p = workflow({
    vars: { kept: 'before' },
    steps: [
      { run: `echo '{"count": 3, "other": 1}'`, sets: ['count', 'kept'] },
      { run: `echo '{"count": 4}'`, sets: { renamed: 'count' } },
    ],
    outcomes: [
      { text: 'Set', check: "[vars.count, vars.kept, vars.renamed] == [3.0, 'before', 4.0] && size(vars) == 3" },
    ],
  });
  expect(await p.json('validate')).toEqual([]);
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
});

test('sets fails an attempt whose text is not a JSON object, so that it can be retried', async () => {
  const p = workflow({ steps: [{ run: 'cat reply || echo done', sets: ['count'], retry: 2 }] });
  const run = await p.json('run', 'main');
  expect(run).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('JSON object'),
    steps: [{ attempts: 2 }],
  });

  p.write({ 'workflows/main/reply': '{"count": 1}' });
  expect(await p.json('retry', run.id)).toMatchObject({ status: 'succeeded' });
});

test('with shows each step its own values after a shared prompt', async () => {
  const step = (id, values) => ({ id, prompt_file: 'count.md', with: values });
  const check = `steps.a.text.contains('"limit": 2') && steps.b.text.contains('"kind": "rows"') && !steps.b.text.contains('"limit"')`;
  const p = workflow(
    {
      vars: { n: 2 },
      steps: [step('a', { limit: '${{ vars.n }}' }), step('b', { kind: 'rows' })],
      outcomes: [{ text: 'Shown', check }],
    },
    {
      'workflows/main/count.md': 'Count them.',
      'countersign.yaml': { sandbox: 'off', agents: { default: { command: 'cat' } } },
    },
  );
  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded', outcomes: [{ met: true }] });
});
