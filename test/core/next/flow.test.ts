import { expect, test } from 'vitest';
import { mark, runOnce, statuses } from './support.ts';

test('when skips a step or a whole group, and set works from the values before it', async () => {
  const { p, run } = await runOnce({
    inputs: { loud: { default: false } },
    vars: { a: 1, b: 2, greeting: 'loud=${{ inputs.loud }}' },
    steps: [
      mark('never', { id: 'shout', when: 'inputs.loud' }),
      { id: 'group', when: false, steps: [mark('never', { id: 'inner' })] },
      { set: { a: 'vars.b', b: 'vars.a', list: [1, '${{ vars.a + 1 }}'], map: "{'n': 1, 's': 'x'}" } },
      { steps: [{ set: { inside: true } }] },
      mark('${{ steps.inner.status }}[${{ steps.shout.text }}]', { when: "${{ steps.shout.status == 'skipped' }}" }),
    ],
    outputs: { vars: 'vars' },
  });

  expect(p.marks()).toEqual(['pending[]']);
  expect(statuses(run)).toMatchObject({ 'shout#1': 'skipped', 'group#1': 'skipped' });
  expect(run.outputs.vars).toEqual({
    a: 2,
    b: 1,
    greeting: 'loud=false',
    list: [1, 2],
    map: { n: 1, s: 'x' },
    inside: true,
  });
});

test('goto jumps back, forward and out of a loop', async () => {
  const { p, run } = await runOnce({
    vars: { n: 0 },
    steps: [
      { id: 'again', set: { n: 'vars.n + 1' } },
      mark('${{ vars.n }}', { id: 'say' }),
      { goto: 'again', when: 'vars.n < 2' },
      { for_each: ['a', 'b', 'c'], steps: [mark('${{ item }}'), { goto: 'end', when: "item == 'b'" }] },
      mark('never'),
      mark('end', { id: 'end' }),
    ],
  });

  expect(p.marks()).toEqual(['1', '2', 'a', 'b', 'end']);
  expect(run.status).toBe('succeeded');
  expect(statuses(run)).toMatchObject({ 'say#1': 'succeeded', 'say#2': 'succeeded' });
});

test('a goto that never ends fails the run, and finally still runs', async () => {
  const { p, run } = await runOnce({ steps: [{ id: 'a', set: { n: 1 } }, { goto: 'a' }], finally: [mark('finally')] });

  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('100 times') });
  expect(p.marks()).toEqual(['finally']);
});

test.each([
  ['succeeded', 0, null],
  ['failed', 1, false],
  ['stopped', 1, false],
])('stop: %s ends the run from inside a loop, and finally sees how', async (status, exit, met) => {
  const { p, code, run } = await runOnce({
    steps: [{ for_each: [1, 2], steps: [mark('${{ item }}'), { stop: status }] }, mark('never')],
    finally: [mark('${{ run.status }}')],
    outcomes: [{ text: 'It cannot be met', check: 'false' }],
  });

  expect([code, run.status, run.outcomes[0].met]).toEqual([exit, status, met]);
  expect(p.marks()).toEqual(['1', status]);
});

test('every finally step runs; its failure fails a good run and hides no earlier cause', async () => {
  const definition = {
    inputs: { code: { default: 0 } },
    steps: [{ id: 'work', run: 'exit "$CODE"', env: { CODE: '${{ inputs.code }}' } }],
    finally: [{ id: 'tidy', run: 'exit 9' }, mark('${{ steps.work.status }}')],
  };
  const { p, run } = await runOnce(definition);
  const failed = await p.json('run', 'main', '-i', 'code=3');

  expect(run).toMatchObject({ status: 'failed', error: expect.stringMatching(/"tidy".*code 9/) });
  expect(failed.error).toMatch(/"work".*code 3/);
  expect(p.marks()).toEqual(['succeeded', 'failed']);
});

test('an unmet outcome fails the run, and one that nothing checks is not called met', async () => {
  const { code, run } = await runOnce({
    steps: [{ id: 'count', run: 'echo 2' }],
    outcomes: [
      { text: 'Some', check: 'steps.count.json > 0' },
      { text: 'Many', check: 'steps.count.json > 5' },
      { text: 'Unknown', check: 'steps.count.json.size > 5' },
      { text: 'Elsewhere', check: 'false', when: 'steps.count.json > 5' },
      'A wish',
    ],
  });

  expect([code, run.error]).toEqual([1, expect.stringContaining('"Many" is not met')]);
  expect(run.outcomes.map(({ met }) => met)).toEqual([true, false, false, null, null]);
});

test("a child's outputs are its step's json, and its failure is the parent's", async () => {
  const child = {
    inputs: { n: { type: 'number' } },
    steps: [{ stop: 'failed', when: 'inputs.n > 2' }],
    outputs: { double: 'inputs.n * 2' },
  };
  const { p, run } = await runOnce(
    {
      steps: [
        {
          for_each: [2, 3],
          steps: [
            { id: 'call', workflow: 'child', inputs: { n: '${{ item }}' } },
            mark('${{ steps.call.json.double }}'),
          ],
        },
      ],
    },
    { 'workflows/child/workflow.yaml': child },
  );

  expect(p.marks()).toEqual(['4']);
  expect(run).toMatchObject({ status: 'failed', error: expect.stringMatching(/child run .* failed/) });
});
