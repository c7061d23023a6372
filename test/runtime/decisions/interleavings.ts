import fc from 'fast-check';

export const TIMER_MS = 30_000;

export const ACTORS = {
  person: { kind: 'person', name: 'tester', channel: 'tty' },
  agent: { kind: 'agent', name: 'checker', channel: 'mcp' },
  author: { kind: 'agent', name: 'default', channel: 'mcp' },
  step: { kind: 'agent', name: 'a step', channel: 'step' },
};

/** What varies from one generated workflow to the next. */
export const shapes = fc.record({
  items: fc.constantFrom(['a'], ['a', 'b']),
  reviews: fc.constantFrom(['draft'], ['file'], ['draft', 'file']),
  reviewDefault: fc.constantFrom(undefined, undefined, 'revise', 'reject'),
  pauseDefault: fc.constantFrom(undefined, 'go'),
  admitsAgents: fc.boolean(),
  skipsItem: fc.constantFrom('', 'b'),
});

const actor = fc.constantFrom('person', 'person', 'person', 'person', 'agent', 'agent', 'author', 'step');

/** `back` counts from the newest decision, so that old ones are shown and answered too. */
const target = { by: actor, back: fc.constantFrom(0, 0, 0, 0, 0, 1, 2) };

const reads = fc.constantFrom(true, true, false);
const hesitation = fc.constantFrom(0, 0, 0, 1000, TIMER_MS - 1, TIMER_MS);

export const actions = fc.array(
  fc.oneof(
    { weight: 7, arbitrary: action('answer', { ...target, choice: fc.nat(7), reads, ms: hesitation }) },
    { weight: 1, arbitrary: action('show', target) },
    { weight: 2, arbitrary: action('wait', { ms: fc.constantFrom(1, 1000, TIMER_MS / 2, TIMER_MS - 1, TIMER_MS) }) },
    { weight: 2, arbitrary: action('edit', { text: fc.constantFrom('first', 'second', 'third') }) },
    { weight: 1, arbitrary: action('restart', { afterEvents: fc.nat(6), ms: hesitation }) },
  ),
  { minLength: 4, maxLength: 16, size: 'max' },
);

function action(type: string, fields: object) {
  return fc.record({ type: fc.constant(type), ...fields });
}

/** The options that a generated `choice` picks from. Most let the run go on, so that most runs get far. */
export const CHOICES = {
  review: ['approve', 'approve', 'approve', 'approve', 'hurry', 'revise', 'revise', 'reject'],
  pause: ['go', 'redraft', 'go', 'redraft', 'go', 'redraft', 'go', 'again'],
  last: Array(8).fill('approve'),
};

/** A scripted agent. Each draft differs from all before it, and is logged where the test can read it. */
export const DRAFTER =
  'echo x >> "$STATE_DIR/count"; printf "draft %s" $(wc -l < "$STATE_DIR/count") | tee "$STATE_DIR/$ITEM"';

/** For each item: draft, review, pause, send. From the pause, `redraft` drafts anew and jumps over the review. */
export function definitionOf({ items, reviews, reviewDefault, pauseDefault, admitsAgents, skipsItem }) {
  const timer = (option) => option && { auto_advance: { option, after: `${TIMER_MS / 1000}s` } };
  const env = { ITEM: '${{ item }}' };
  const steps = [
    { set: { bypass: 'false' } },
    { id: 'draft', prompt: 'Write.', env },
    { goto: 'pause', when: 'vars.bypass' },
    {
      id: 'review',
      checkpoint: 'Good?',
      when: `item != '${skipsItem}'`,
      reviews: reviews.map((what) => (what === 'file' ? { file: 'doc.txt' } : what)),
      answer_by: admitsAgents ? ['person', 'agent'] : ['person'],
      options: [
        { id: 'approve', then: 'continue' },
        { id: 'hurry', then: { goto: 'send' }, consents: true },
        { id: 'revise', then: { goto: 'draft' }, set: { bypass: 'false' } },
        { id: 'reject', then: 'stop' },
      ],
      ...timer(reviewDefault),
    },
    {
      id: 'pause',
      checkpoint: 'Now?',
      reviews: [],
      options: [
        { id: 'go', then: 'continue' },
        { id: 'redraft', then: { goto: 'draft' }, set: { bypass: 'true' } },
        { id: 'again', then: { goto: 'draft' }, set: { bypass: 'false' } },
      ],
      ...timer(pauseDefault),
    },
    {
      id: 'send',
      run: 'echo "$ITEM,$DRAFT,$(cat doc.txt)" >> "$STATE_DIR/sent"',
      env: { ...env, DRAFT: '${{ steps.draft.text }}' },
    },
  ];
  return {
    vars: { bypass: false },
    steps: [
      { for_each: items, steps },
      { id: 'last', checkpoint: 'Done?' },
    ],
    outcomes: [{ text: 'A person approved it', consent: 'review' }],
  };
}
