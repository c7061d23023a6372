import { expect, test } from 'vitest';
import { mark, runOnce, statuses } from './support.ts';

test('for_each gives each item and its index, nests, and keeps every pass', async () => {
  const { p, run } = await runOnce({
    steps: [
      { id: 'list', run: `echo '[{"name": "a", "parts": [1, 2]}, {"name": "b", "parts": []}]'` },
      {
        id: 'each',
        for_each: 'steps.list.json',
        steps: [
          mark('before:${{ steps.say.status }}'),
          { id: 'say', run: 'printf %s "$NAME"', env: { NAME: '${{ item.name }}${{ index }}' } },
          { id: 'parts', for_each: 'item.parts', steps: [mark('${{ steps.say.text }}/${{ item }}@${{ index }}')] },
        ],
      },
      { id: 'none', for_each: [], steps: [mark('never')] },
    ],
    outputs: {
      said: 'steps.each.items.map(pass, pass.steps.say.text)',
      first: 'steps.each.items[0].steps.say.text',
      latest: 'steps.say.text',
      none: '[steps.none.status, size(steps.none.items)]',
    },
  });

  expect(p.marks()).toEqual(['before:pending', 'a0/1@0', 'a0/2@1', 'before:pending']);
  expect(run.outputs).toEqual({ said: ['a0', 'b1'], first: 'a0', latest: 'b1', none: ['succeeded', 0] });
  expect(statuses(run)).toMatchObject({ 'each#1[1]/say#1': 'succeeded', 'each#1[0]/parts#1[1]/step-1#1': 'succeeded' });
});

test('while tests before each pass and until after it', async () => {
  const { p, run } = await runOnce({
    vars: { n: 0 },
    steps: [
      { while: 'false', steps: [mark('never')] },
      { until: 'true', steps: [mark('once')] },
      {
        while: 'vars.n < 3',
        max_iterations: 3,
        steps: [{ set: { n: 'vars.n + 1' } }, mark('${{ index }}:${{ vars.n }}')],
      },
      { until: 'steps.poll.json >= 6', steps: [mark('poll'), { id: 'poll', run: 'wc -l < "$STATE_DIR/marks"' }] },
    ],
  });

  expect(run.status).toBe('succeeded');
  expect(p.marks()).toEqual(['once', '0:1', '1:2', '2:3', 'poll', 'poll']);
});

test('a step that names itself reads its last pass, and in its checks this one', async () => {
  const { run } = await runOnce({
    steps: [
      {
        until: 'size(steps.page.text) == 3',
        max_iterations: 5,
        steps: [
          {
            id: 'page',
            run: 'printf %sx "$CURSOR"',
            env: { CURSOR: '${{ steps.page.text }}' },
            expect: { checks: ['steps.page.text == self.text'] },
          },
        ],
      },
    ],
    outputs: { last: 'steps.page.text' },
  });

  expect(run).toMatchObject({ error: null, outputs: { last: 'xxx' } });
});

test.each([
  ['while', { while: 'true', max_iterations: 2 }, 2, /not done after 2 passes/],
  ['until', { until: 'false', max_iterations: 2 }, 2, /not done after 2 passes/],
  ['for_each', { for_each: [1, 2, 3], max_iterations: 2 }, 0, /3 items, and max_iterations allows 2/],
  ['for_each over text', { for_each: "'abc'" }, 0, /needs a list, but was given text/],
])('a %s loop that cannot finish fails the run', async (_, loop, passes, error) => {
  const { p, code, run } = await runOnce({ steps: [{ ...loop, steps: [mark('pass')] }, mark('after')] });

  expect([code, run.error]).toEqual([1, expect.stringMatching(error)]);
  expect(p.marks()).toEqual(Array(passes).fill('pass'));
});

test('parallel runs that many side by side and no more, and set is local there', async () => {
  // Neither of a pair can end until the other has begun.
  const meet = `touch "$RUN_WORKSPACE/$ME"; echo + >> "$STATE_DIR/marks"
    until [ -e "$RUN_WORKSPACE/$((ME ^ 1))" ]; do sleep 0.02; done; echo - >> "$STATE_DIR/marks"; echo "$ME"`;
  const { p, run } = await runOnce({
    vars: { me: -1 },
    steps: [
      {
        id: 'each',
        for_each: [0, 1, 2, 3],
        parallel: 2,
        steps: [{ set: { me: 'item' } }, { id: 'meet', run: meet, env: { ME: '${{ vars.me }}' } }],
      },
      { parallel: 2, steps: [4, 5].map((me) => ({ id: `child-${me}`, run: meet, env: { ME: String(me) } })) },
    ],
    outputs: { me: 'vars.me', met: 'steps.each.items.map(pass, pass.steps.meet.json)', child: 'steps.child-5.json' },
  });

  let running = 0;
  expect(Math.max(...p.marks().map((line) => (running += line === '+' ? 1 : -1)))).toBe(2);
  expect(run.outputs).toEqual({ me: -1, met: [0, 1, 2, 3], child: 5 });
});

test('when a parallel item fails, those at work finish and no other starts', async () => {
  const { run } = await runOnce({
    steps: [
      {
        id: 'each',
        for_each: ['bad', 'slow', 'late'],
        parallel: 2,
        steps: [
          {
            id: 'work',
            run: `cd "$RUN_WORKSPACE"; touch "$ME"; until [ -e slow ] && [ -e bad ]; do sleep 0.02; done
              [ "$ME" != bad ]; sleep 1`,
            env: { ME: '${{ item }}' },
          },
        ],
      },
      mark('after'),
    ],
  });

  expect(run.status).toBe('failed');
  expect(statuses(run)).toMatchObject({
    'each#1': 'failed',
    'each#1[0]/work#1': 'failed',
    'each#1[1]/work#1': 'succeeded',
  });
  expect(run.steps.map(({ id }) => id)).not.toContain('step-2');
});
