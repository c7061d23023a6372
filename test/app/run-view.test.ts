import { expect, test } from 'vitest';
import { workflow } from '../support/project.ts';

test('a failed run names the visit that ended it, and not one that was handled or that came after', async () => {
  const fail = (id: string, more = {}) => ({ id, run: 'false', ...more });
  const each = (more = {}) => ({
    id: 'each',
    for_each: '[0, 1, 2]',
    steps: [fail('allowed', { on_error: 'continue' }), fail('work', { when: 'item > 0' })],
    ...more,
  });
  const cases = [
    [{ steps: [each()], finally: [fail('tidy')] }, 'each#1[1]/work#1'],
    [{ steps: [each({ independent: true })] }, 'each#1[1]/work#1'],
    [{ steps: [each({ on_error: 'continue' }), { id: 'end', stop: 'failed' }] }, 'end#1'],
    [
      { steps: [{ id: 'again', until: 'false', max_iterations: 2, steps: [fail('try', { on_error: 'continue' })] }] },
      'again#1',
    ],
    [{ steps: [{ id: 'twice', retry: 2, steps: [fail('try')] }] }, expect.stringMatching(/^twice#1(\[1\])?\/try#\d$/)],
  ];
  for (const [definition, path] of cases)
    expect((await workflow(definition).json('run', 'main')).failed_step).toEqual(path);
});
