import { expect, test } from 'vitest';
import { addTests, problemsOf } from '../../features/testing/support.ts';
import { workflow } from '../../support/project.ts';
import { serve } from '../../support/serve.ts';
import { answerOpen, mark } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';

const note = (value: string) => mark('note', 'echo "$VALUE" >> "$STATE_DIR/values"', { env: { VALUE: value } });

test("a number keeps its spelling in a gate's default, and in a signal however it is sent", async () => {
  const p = workflow(`
steps:
  - { id: ask, checkpoint: Go?, inputs: { price: { type: number, default: 1.50 } } }
  - { id: first, wait: { signal: built } }
  - { id: second, wait: { signal: built } }
  - { id: third, wait: { signal: built } }
  - ${JSON.stringify(note('${{ steps.ask.json.price }} ${{ steps.first.json.v }} ${{ steps.second.json.v }} ${{ steps.third.json.v }}'))}
`);
  const { id } = await p.json('run', 'main');
  await p.cli('signal', id, 'built', '--data', '{"v": 3.10}');
  expect(await p.json('signal', id, 'built', '--data', '{"v": 3.1}')).toMatchObject({ status: 'kept' });
  await answerOpen(p, 'approve');

  await (await serve(p)).post(`/api/runs/${id}/signals/built`, '{"v": 6063e25}');

  await until(() => p.marks('values').length > 0);
  expect(p.marks('values')).toEqual(['1.50 3.10 3.1 6063e25']);
  expect((await p.json('audit')).damage).toEqual([]);
});

test("a number in a test's body_file keeps its spelling, as in a real delivery", async () => {
  const on = [{ webhook: 'bearer', secret: 'HOOK', inputs: { version: '${{ event.body.v }}' } }];
  const p = workflow({ on, inputs: { version: { type: 'string' } }, steps: [{ set: { a: 1 } }] });
  p.write({ 'workflows/main/tests/body.json': '{"v": 3.10}' });
  addTests(p, { one: { body_file: 'body.json', expect: { checks: ["inputs.version == '3.10'"] } } });

  expect(await problemsOf(p)).toEqual({ one: '' });
});
