import fc from 'fast-check';

const when = fc.constantFrom({}, {}, { when: 'vars.n % 2 == 0' }, { when: 'vars.n > 1' });
const add = { set: { n: 'vars.n + 1' } };

/** These cannot end a parallel group early, which would leave the result to the order of its branches. */
const steady = fc.constantFrom(
  [add],
  [{ run: 'echo "$N"', env: { N: '${{ vars.n }}' }, id: 'last' }, { set: { n: 'vars.n + steps.last.json' } }],
  [{ run: 'exit 3', retry: 2, on_error: 'continue' }],
  [{ checkpoint: 'Go on?', options: [{ id: 'yes', then: 'continue', set: add.set }] }],
  [{ workflow: 'child', inputs: { n: '${{ vars.n }}' }, id: 'last' }, { set: { n: 'steps.last.json.n' } }],
);

const leaving = fc.constantFrom(
  [
    { ...add, id: 'last' },
    { goto: 'last', when: 'vars.n < 3' },
  ],
  [
    { run: 'echo draft', id: 'last' },
    {
      checkpoint: 'Good?',
      reviews: ['last'],
      options: [
        { id: 'revise', then: { goto: 'last' } },
        { id: 'yes', then: 'continue' },
      ],
    },
  ],
  [{ goto: 'end', when: 'vars.n > 2' }],
  [{ run: 'exit 1', when: 'vars.n > 3' }],
  [{ stop: 'stopped', when: 'vars.n > 4' }],
);

/** A few steps that belong together become a group, so that their ids are their own. */
const grouped = (steps) => fc.tuple(steps, when).map(([inner, condition]) => ({ steps: inner, ...condition }));
const some = (step) => fc.array(step, { minLength: 1, maxLength: 2 });

const plain = grouped(fc.oneof(steady, leaving));
const loop = fc.constantFrom({ for_each: [1, 2] }, { until: 'index >= 1' }, { while: 'index < 2' });
const parallel = fc.constantFrom({ parallel: 2 }, { parallel: 2, for_each: [1, 2] });
const around = (keys, step) => fc.tuple(keys, some(step)).map(([given, steps]) => ({ ...given, steps }));

export const CHILD = {
  inputs: { n: { type: 'number' } },
  steps: [
    { stop: 'failed', when: 'inputs.n < 0' },
    { checkpoint: 'And here?', when: 'inputs.n % 2 == 1', options: [{ id: 'yes', then: 'continue' }] },
  ],
  outputs: { n: 'inputs.n + 1' },
};

export const workflows = fc
  .array(fc.oneof(plain, around(loop, plain), around(parallel, grouped(steady))), { minLength: 1, maxLength: 2 })
  .map((steps) => ({
    vars: { n: 1 },
    steps: [...steps, { ...add, id: 'end' }],
    finally: [add],
    outputs: { n: 'vars.n' },
    outcomes: [{ text: 'It counted', check: 'vars.n != 5' }],
  }));

/** Each of these ends the first item of an independent loop, or fails until it is retried. */
const ending = fc.constantFrom(
  { run: 'exit 1', when: 'item == 1' },
  { stop: 'failed', when: 'vars.n < 3' },
  { checkpoint: 'No?', when: 'item == 1', options: [{ id: 'yes', then: 'stop' }] },
  { workflow: 'child', inputs: { n: -1 }, when: 'item == 1', retry: 2, on_error: 'continue' },
);
const policy = fc.constantFrom({}, { retry: 2 }, { retry: { attempts: 2, delay: '1ms' }, on_error: 'continue' });

/** An independent loop, with a group in each item. Either may be retried. */
export const batches = fc
  .tuple(policy, policy, grouped(steady), ending, fc.constantFrom(1, 2))
  .map(([ofLoop, ofGroup, first, last, parallel]) => ({
    vars: { n: 1 },
    steps: [
      {
        id: 'each',
        for_each: [1, 2],
        independent: true,
        parallel,
        ...ofLoop,
        steps: [first, { ...ofGroup, steps: [add, last] }],
      },
    ],
    outputs: { statuses: 'steps.each.items.map(it, it.status)', attempts: 'steps.each.attempts' },
  }));
