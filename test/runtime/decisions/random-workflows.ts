import fc from 'fast-check';

/**
 * Random workflows about one file for each item. Every step writes what it did to a log, in which the test also notes
 * each answer, so that the model needs nothing from the engine.
 */

const ACTIONS = ['send', 'send', 'guarded', 'guarded', 'edit', 'restore', 'remove', 'idle', 'pause'];
const action = fc.constantFrom(...ACTIONS);
const actions = (maxLength: number) => fc.array(action, { maxLength, size: 'max' });
const child = fc.record({
  steps: fc.array(fc.constantFrom('send', 'edit', 'remove', 'idle', 'pause'), { minLength: 1, maxLength: 3 }),
  sendsFinally: fc.boolean(),
});

export const shapes = fc.record({
  loop: fc.constantFrom('none', 'none', 'for_each', 'until'),
  /** The first time round, a `goto` leaps over the gate. */
  leaps: fc.constantFrom(false, false, false, true),
  /** After the last step, a `goto` leads back to the gate, once. */
  returns: fc.constantFrom(false, false, true),
  onReject: fc.constantFrom('stop', 'continue', 'continue', 'tidy'),
  before: actions(1),
  child: fc.option(child, { freq: 2, nil: undefined }),
  after: actions(3),
  isParallel: fc.constantFrom(false, false, true),
  failsAtEnd: fc.constantFrom(false, false, false, false, true),
});

/** The same in an independent loop, where most rejections stop their item. The loop may be retried after a failure. */
export const batchShapes = fc
  .tuple(shapes, fc.constantFrom('stop', 'stop', 'stop', 'continue'), fc.boolean())
  .map(([shape, onReject, failsOnce]) => ({ ...shape, loop: 'independent', onReject, failsOnce }));

export const ACTORS = {
  person: { kind: 'person', name: 'tester', channel: 'tty' },
  colleague: { kind: 'person', name: 'colleague', channel: 'web', via: 'a browser' },
  program: { kind: 'program', name: 'tester', channel: 'cli' },
  agent: { kind: 'agent', name: 'checker', channel: 'mcp' },
  step: { kind: 'agent', name: 'a step', channel: 'step' },
};

const actor = fc.constantFrom('person', 'person', 'person', 'person', 'colleague', 'program', 'agent', 'step');

/** What happens at each question. `shownTo` is someone other than the one who answers, if it is set. */
export const moves = fc.array(
  fc.record({
    by: actor,
    shownTo: fc
      .option(actor, { freq: 2, nil: undefined })
      .chain((other) => fc.constantFrom(undefined, undefined, other)),
    option: fc.constantFrom('approve', 'approve', 'approve', 'sign', 'later', 'reject', 'revise'),
    edit: fc.constantFrom('never', 'never', 'never', 'never', 'before showing', 'after showing'),
    timesOut: fc.constantFrom(false, false, false, false, false, false, false, true),
  }),
  { minLength: 3, maxLength: 8, size: 'max' },
);

const log = (what: string) => `echo "${what} $ITEM $(cat "$DOC" 2>/dev/null)" >> "$LOG"`;

function stepFor(kind: string, env: object) {
  if (kind === 'pause') return { checkpoint: 'Go on?' };
  if (kind === 'idle') return { run: 'true' };
  if (kind === 'guarded') return { run: log('guarded'), env, when: "steps.review.option in ['approve', 'sign']" };
  const change = {
    edit: 'echo "$COUNTERSIGN_STEP_KEY" > "$DOC"',
    restore: 'echo first > "$DOC"',
    remove: 'rm -f "$DOC"',
  }[kind];
  return { run: change ? `${change}; ${log(kind)}` : log(kind), env };
}

export function itemsOf({ loop }) {
  return loop === 'for_each' || loop === 'independent' ? ['a', 'b'] : ['a'];
}

/** The files of a project whose documents and log are in `folder`. */
export function projectFor(shape, folder: string) {
  const envFor = (item: string) => ({ ITEM: item, DOC: `${folder}/${item}.txt`, LOG: `${folder}/log` });
  const item = itemsOf(shape).length > 1 ? '${{ item }}' : 'a';
  const env = envFor(item);
  const sendFinally = (variables) => ({ run: log('finally'), env: variables });
  const review = {
    id: 'review',
    checkpoint: 'Send it?',
    reviews: [{ file: env.DOC }],
    answer_by: ['person', 'agent', 'program'],
    options: [
      { id: 'approve', then: 'continue' },
      { id: 'sign', then: 'continue', consents: true },
      { id: 'later', then: 'continue' },
      { id: 'reject', then: shape.onReject === 'tidy' ? { goto: 'tidy' } : shape.onReject },
      { id: 'revise', then: { goto: 'draft' } },
    ],
    auto_advance: { option: 'revise', after: '1h' },
  };
  const after = shape.after.map((kind) => stepFor(kind, env));
  const body = [
    { id: 'draft', run: `[ -e "$DOC" ] || echo first > "$DOC"; ${log('draft')}`, env },
    ...shape.before.filter((kind) => ['edit', 'idle', 'pause'].includes(kind)).map((kind) => stepFor(kind, env)),
    ...(shape.leaps ? [{ goto: 'act', when: "steps.act.status == 'pending'" }] : []),
    review,
    { id: 'act', steps: [{ run: 'true' }, ...after.slice(0, 1)], ...(shape.isParallel && { parallel: 2 }) },
    ...(shape.child ? [{ workflow: 'child', inputs: { item, doc: env.DOC } }] : []),
    ...after.slice(1),
    { id: 'tidy', run: 'true' },
    ...(shape.failsOnce ? [{ stop: 'failed', when: "item == 'b' && steps.each.attempts == 1" }] : []),
    ...(shape.returns || shape.leaps
      ? [{ set: { rounds: 'vars.rounds + 1' } }, { goto: 'draft', when: 'vars.rounds == 1' }]
      : []),
  ];
  const loop = {
    independent: { id: 'each', for_each: ['a', 'b'], independent: true, retry: 2 },
    for_each: { for_each: ['a', 'b'] },
    until: { until: "steps.review.option in ['approve', 'sign']" },
  };
  const inChild = envFor('${{ inputs.item }}');
  return {
    'countersign.yaml': { sandbox: 'off' },
    'workflows/main/workflow.yaml': {
      vars: { rounds: 0 },
      steps: [
        ...(shape.loop === 'none' ? body : [{ ...loop[shape.loop], steps: body }]),
        ...(shape.failsAtEnd ? [{ stop: 'failed' }] : []),
      ],
      finally: [sendFinally(envFor('a'))],
      outcomes: [{ text: 'Approved', consent: 'review' }],
    },
    'workflows/child/workflow.yaml': {
      inputs: { item: {}, doc: {} },
      steps: (shape.child?.steps ?? ['idle']).map((kind) => stepFor(kind, inChild)),
      finally: shape.child?.sendsFinally ? [{ run: log('send'), env: inChild }] : [],
    },
  };
}
