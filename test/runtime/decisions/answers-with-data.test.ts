import { expect, test } from 'vitest';
import { checkValue } from '../../../src/core/decisions/form/values.ts';
import { Spelled } from '../../../src/core/json/json.ts';
import { connect } from '../../front/mcp/support.ts';
import { workflow } from '../../support/project.ts';
import { openDecision } from '../../support/steps.ts';
import { KEYS, terminal } from '../../support/terminal.ts';

const ORDERS = [
  { id: 'A1', total: 5 },
  { id: 'A2', total: 7 },
  { id: 'A3', total: 9 },
];
const keep = { id: 'keep', run: 'cat > "$STATE_DIR/marks"', stdin: '${{ steps.review.json }}' };
const REFUNDS = {
  steps: [
    { id: 'list', run: `echo '${JSON.stringify(ORDERS)}'` },
    {
      id: 'review',
      checkpoint: 'Refund these?',
      reviews: ['list'],
      inputs: {
        orders: { type: 'array', choices: '${{ steps.list.json }}' },
        limit: { default: 100 },
        tell: { default: false },
        by: { choices: ['card', 'credit'], default: 'card' },
      },
    },
    keep,
  ],
};
const kept = (p) => JSON.parse(p.marks().join(''));

async function shownGate(p) {
  await p.cli('run', 'main');
  const { id } = await openDecision(p);
  return p.json('show', id);
}

test('bad values are refused by name, good ones reach later steps, and a rejection needs none', async () => {
  const p = workflow(REFUNDS);
  const { id } = await shownGate(p);

  const { error } = await p.json('approve', id, '-i', 'limit=lots', '-i', 'by=cash', '-i', 'tel=yes');
  for (const fault of [
    '"orders" is required',
    '"limit" must be a number',
    '"by" cannot be "cash"',
    'Did you mean "tell"',
  ])
    expect(error.message).toContain(fault);
  expect((await p.json('approve', id, '-i', 'orders=A1,A9')).error.message).toContain('"orders" cannot be "A9"');
  await p.cli('approve', id, '-i', 'orders=A3', '-i', `orders=${JSON.stringify([ORDERS[0]])}`, '-i', 'tell=yes');

  expect(kept(p)).toEqual({ orders: [ORDERS[0], ORDERS[2]], limit: 100, tell: true, by: 'card' });
  expect((await p.json('reject', (await shownGate(p)).id)).run_status).toBe('stopped');
});

test('a timer uses the defaults, and a choice with a secret in it is shown masked and used whole', async () => {
  const inputs = { url: { choices: '${{ steps.list.json }}', default: 'plain' } };
  const p = workflow(
    {
      steps: [
        { id: 'list', run: 'echo "[\\"plain\\", \\"key=$KEY\\"]"', secrets: ['KEY'] },
        { id: 'review', checkpoint: 'Which?', inputs, auto_advance: { option: 'approve', after: '1h' } },
        keep,
      ],
    },
    { '.env': 'KEY=a-long-secret-value\n' },
  ).setClock();
  const run = await p.json('run', 'main', '--no-wait');
  await p.advanceClock(3_600_000).cli('resume', run.id);
  expect(kept(p)).toEqual({ url: 'plain' });

  await p.cli('run', 'main', '--no-wait');
  const { id, fields } = await p.json('show', (await openDecision(p)).id);
  const answered = await p.cli('approve', id, '-i', `url=${fields[0].choices[1]}`, '--json');
  expect(JSON.stringify(fields) + answered.stdout).not.toContain('a-long-secret-value');
  expect(kept(p)).toEqual({ url: 'key=a-long-secret-value' });
});

test('a corrected draft is what later steps get and what the consent covers, and the original is kept', async () => {
  const p = workflow(
    {
      steps: [
        { id: 'draft', run: 'echo Helo > "$STEP_OUTPUT_DIR/post.md"; echo tags > "$STEP_OUTPUT_DIR/tags"' },
        { id: 'review', checkpoint: 'Post it?', reviews: ['draft'], editable: 'draft/post.md' },
        { id: 'pause', checkpoint: 'Now?' },
        {
          id: 'post',
          run: 'cat "$D/post.md" "$D/tags" - > "$STATE_DIR/marks"',
          env: { D: '${{ steps.draft.dir }}' },
          stdin: "${{ steps.draft.files['post.md'] }}",
        },
      ],
      outcomes: [{ text: 'Approved', consent: 'review' }],
    },
    { 'mine.md': '\uFEFFHello\r\n' },
  );
  const correct = async () => {
    const { id, reviews } = await shownGate(p);
    expect((await p.json('reject', id, '--corrected', 'mine.md')).error.code).toBe('bad_correction');
    await p.cli('approve', id, '--corrected', 'mine.md');
    const shown = await p.json('show', id);
    expect(shown.draft).toMatchObject({ original: 'Helo\n', corrected: 'Hello\n' });
    expect(shown.answers[0].correction).toEqual({ original_hash: reviews[0].hash, hash: shown.reviews[0].hash });
    return { shown, pause: (await p.json('show', (await openDecision(p)).id)).id };
  };

  expect((await p.json('approve', (await correct()).pause)).run_status).toBe('succeeded');
  expect(p.marks()).toEqual(['Hello', 'tags', 'Hello']);
  expect((await p.json('audit')).damage).toEqual([]);

  const { shown, pause } = await correct();
  p.write({ [shown.content[0].files.find(({ name }) => name === 'post.md').path]: 'Tampered' });
  await p.cli('approve', pause);
  expect((await openDecision(p)).asked_again).toContain('changed after it was approved');
  expect((await p.json('audit')).ok).toBe(false);
});

test('an MCP dialog has the form, and comes back with what was typed after a bad value', async () => {
  const p = workflow(REFUNDS);
  await p.cli('run', 'main');
  const forms = [];
  const person = ({ requestedSchema: { properties } }) => {
    const orders = forms.push(properties) > 1 ? [properties.orders.items.enum[1]] : ['A9'];
    return { action: 'accept', content: { option: 'approve', orders, limit: 12.5, tell: true } };
  };

  await (await connect(p, { person })).call('present_checkpoint', { checkpoint_handle: (await openDecision(p)).id });

  expect(forms.map(({ limit }) => limit.default)).toEqual([100, 12.5]);
  expect(kept(p)).toEqual({ orders: [ORDERS[1]], limit: 12.5, tell: true, by: 'card' });
});

test('a terminal asks for each input in turn', async (context) => {
  const p = workflow(REFUNDS);
  const screen = terminal(context, p, ['run', 'main']);
  const replies = [
    ['Your answer', KEYS.enter],
    ['id: A3', ` ${KEYS.enter}`],
    ['100', `x${KEYS.enter}`],
    ['must be a number', `\x7f${KEYS.enter}`],
    ['Yes', 'y'],
    ['credit', KEYS.down + KEYS.enter],
  ];
  for (const [prompt, keys] of replies) {
    await screen.sees(prompt);
    screen.type(keys);
  }
  await screen.done;

  expect(kept(p)).toEqual({ orders: [ORDERS[0]], limit: 100, tell: true, by: 'credit' });
});

test('"approve" asks for the values that it lacks, even on a terminal that reports no size', async (context) => {
  const p = workflow({
    steps: [{ id: 'review', checkpoint: 'Why?', inputs: { reason: { description: 'In a word' } } }, keep],
  });
  const screen = terminal(context, p, ['approve', (await shownGate(p)).id], { rows: 0, columns: 0 });

  await screen.sees('reason: In a word');
  screen.type('late', KEYS.enter);
  await screen.sees('Answer "approve"?');
  screen.type('y');
  await screen.done;

  expect(kept(p)).toEqual({ reason: 'late' });
});

test('a choice of 3.10 is offered as it was written, and is still a number', async () => {
  const p = workflow(REFUNDS).write({
    'workflows/main/workflow.yaml': `
steps:
  - { id: review, checkpoint: Which version?, inputs: { version: { choices: [3.10] } } }
  - run: echo "$SEEN" >> "$STATE_DIR/marks"
    env: { SEEN: "\${{ steps.review.json.version }} \${{ steps.review.json.version > 3 }}" }
`,
  });
  const { id } = await shownGate(p);
  const [field] = (await p.json('show', id)).fields;

  await p.cli('approve', id, '-i', 'version=3.10');

  expect([field.choices, p.marks()]).toEqual([['3.10'], ['3.10 true']]);
  const stored = { ...field, choices: [new Spelled(3.1, '3.10')] };
  expect(checkValue(stored, field.choices[0])).toEqual({ value: stored.choices[0] });
});

test('3.1 and 3.10 are different choices', async () => {
  const file = (type) => `
steps:
  - id: review
    checkpoint: Which versions?
    inputs:
      one: { ${type}choices: [3.1, 3.10] }
      usual: { choices: [3.10, 3.1], default: 3.10 }
      several: { type: array, choices: [3.1, 3.10, 3.9] }
      both: { type: array, choices: [3.1, 3.10] }
  - ${JSON.stringify(keep)}
`;
  const p = workflow(REFUNDS).write({ 'workflows/main/workflow.yaml': file('') });
  const { id } = await shownGate(p);

  await p.cli('approve', id, '-i', 'one=3.1', '-i', 'several=[3.10]', '-i', 'both=3.10,3.1');

  expect(kept(p)).toEqual({ one: '3.1', usual: '3.10', several: ['3.10'], both: [3.1, '3.10'] });
  p.write({ 'workflows/main/workflow.yaml': file('type: number, ') });
  expect(await p.json('validate')).toMatchObject([{ message: expect.stringContaining('the same number') }]);
});
