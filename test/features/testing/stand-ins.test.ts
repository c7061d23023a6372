import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project, workflow } from '../../support/project.ts';
import { AGENTS, addTests, problemsOf } from './support.ts';

const has = (...parts: string[]) => expect.toSatisfy((text: string) => parts.every((part) => text.includes(part)));

const DIGEST = {
  inputs: { topic: { type: 'string' } },
  steps: [
    {
      id: 'fetch',
      run: 'exit 9',
      secrets: ['TOKEN'],
      expect: { files: { 'items.json': { schema: { type: 'array' } } } },
    },
    {
      id: 'draft',
      prompt: "Write on ${{ inputs.topic }}: ${{ steps.fetch.files['items.json'] }}",
      on_error: 'continue',
    },
    { id: 'review', checkpoint: 'Send it?', reviews: ['draft'] },
    { id: 'send', run: 'exit 9', once: true },
    { id: 'never', run: 'exit 9', when: "inputs.topic == 'never'" },
  ],
  outputs: { reply: '${{ steps.draft.text }}' },
  outcomes: [{ text: 'Approved', consent: 'review' }],
};
const STEPS = {
  fetch: { files: { 'items.json': 'fixtures/items.json' } },
  draft: { text: 'Done.' },
  send: { exit_code: 0 },
};
const GOOD = { inputs: { topic: 'news' }, steps: STEPS, answers: { review: 'approve' } };

function digest() {
  return workflow(DIGEST, { 'countersign.yaml': AGENTS, 'workflows/main/tests/fixtures/items.json': [1, 2] });
}

test('a test passes on stand-ins and answers, says what nothing reaches, and leaves nothing behind', async () => {
  const p = addTests(digest(), {
    good: { ...GOOD, expect: { outputs: { reply: 'Done.' }, checks: ["steps.send.status == 'succeeded'"] } },
    windows: `\uFEFF${JSON.stringify(GOOD, null, 2).replaceAll('\n', '\r\n')}`,
    'pytest-cases': 'input: 1\nexpected: 2\n',
    list: '- 1\n',
  }).write({ 'workflows/main/tests/test_it.py': 'assert True\n' });

  const { code, stdout } = await p.cli('test', '--junit', '../out/report.xml');

  expect(code).toBe(0);
  expect(stdout).toEqual(
    has(
      '✓ main/good',
      '✓ main/windows',
      'the step never',
      'the option review: reject',
      'pytest-cases.yaml',
      '2 tests passed',
    ),
  );
  expect(p.read('../out/report.xml')).toContain('<testsuite name="main" tests="2" failures="0"');
  expect(readdirSync(p.root).sort()).toEqual(['countersign.yaml', 'workflows']);
  expect(await p.json('validate')).toEqual([]);
});

test('a failure gives the place, the step, what was expected and what came', async () => {
  const { draft: _, ...noDraft } = STEPS;
  const p = addTests(digest(), {
    agent: { ...GOOD, steps: noDraft },
    once: { ...GOOD, steps: { ...STEPS, send: undefined } },
    secret: { ...GOOD, steps: {} },
    answer: { ...GOOD, answers: {} },
    check: { ...GOOD, expect: { checks: ["steps.draft.text == '<No>'"], steps: { draft: { text: 'D[..]!' } } } },
    schema: { ...GOOD, steps: { ...STEPS, fetch: { files: { 'items.json': { text: '{}' } } } } },
    input: { ...GOOD, inputs: {} },
    unused: { ...GOOD, answers: { review: 'reject' }, expect: { status: 'stopped' } },
  });

  const { code, json } = await p.cli('test', 'main', '--json', '--junit', '../report.xml');

  expect(code).toBe(1);
  expect(Object.fromEntries(json.map(({ name, problems }) => [name, problems.join('\n')]))).toEqual({
    agent: has('tests/agent.yaml:3:1', '"draft" is an agent step', 'Add steps: { draft: { text: Done. } }'),
    once: has('"send" has "once"'),
    secret: has('"fetch" names the secret TOKEN'),
    answer: has('"review" asks "Send it?"', 'answers: { review: approve }'),
    check: has('steps.draft.text is "Done."', 'expected: D[..]!\nactual:   Done.'),
    schema: has('Step "fetch" failed: items.json does not fit its schema'),
    input: has('The input "topic" is required'),
    unused: '',
  });
  expect(json.at(-1).warnings).toEqual([has('did not use 1 stand-in for "send"')]);
  expect(p.read('../report.xml')).toEqual(has('failures="7"', '&lt;No&gt;'));
});

test('a mistake in a test file is reported by test and by validate, and stops no real run', async () => {
  const p = addTests(
    workflow({
      steps: [
        { id: 'fetch', set: { a: 1 } },
        { id: 'gate', checkpoint: 'Go?' },
        { id: 'last', run: 'true' },
      ],
    }),
    {
      key: 'expcet:\n  status: failed\n',
      step: 'steps:\n  lsat: { text: a }\n',
      option: 'answers:\n  gate: aprove\n',
      kind: 'steps:\n  gate: { text: a }\n',
      fixture: 'steps:\n  last: { files: { a: fixtures/none } }\n',
      outside: 'steps:\n  last: { text_file: ../../../.env }\n',
      escape: 'steps:\n  last: { files: { ../a: { text: a } } }\n',
      check: 'expect:\n  checks:\n    - steps.fetsh.text == ""\n',
      syntax: 'steps:\n  last: { text: a\nanswers: {}\n',
    },
  ).write({ '.env': 'TOKEN=abc\n' });

  expect(await problemsOf(p)).toEqual({
    key: has('key.yaml:1:1', 'Did you mean "expect"?'),
    step: has('step.yaml:2:3', 'No step has the id "lsat"', 'Did you mean "last"?'),
    option: has('Did you mean "approve"?'),
    kind: has('under "answers"'),
    fixture: has('There is no fixture workflows/main/tests/fixtures/none'),
    outside: has('hidden from steps'),
    escape: has("leads out of the step's folders"),
    check: has('check.yaml:3:7', 'Did you mean "fetch"?'),
    syntax: has('syntax.yaml:3:'),
  });
  expect((await p.json('validate')).filter(({ severity }) => severity === 'error')).toHaveLength(9);
  expect(await p.json('run', 'main')).toMatchObject({ status: 'waiting' });
});

test('lists follow the order of items, through parallel loops, retries, waits, locks and child workflows', async () => {
  const items = [0, 1, 2, 3, 4, 5];
  const p = project({
    'workflows/main/workflow.yaml': {
      steps: [
        { id: 'first', run: 'exit 9', retry: { attempts: 3, delay: '1h' } },
        {
          id: 'each',
          for_each: items,
          parallel: 4,
          independent: true,
          steps: [
            { id: 'nap', wait: '${{ 7 - item }}d' },
            { id: 'fetch', run: 'exit 9', retry: { attempts: 2, delay: '30s' }, lock: 'one' },
            { id: 'ask', checkpoint: 'Go?', reviews: ['fetch'] },
            { id: 'call', workflow: 'child' },
          ],
        },
        { id: 'whole', workflow: 'child' },
        { id: 'soft', checkpoint: 'Go?', reviews: [], auto_advance: { option: 'approve', after: '8h' } },
        { id: 'built', wait: { signal: 'built' }, timeout: '1d' },
      ],
    },
    'workflows/child/workflow.yaml': {
      steps: [{ id: 'send', run: 'exit 9', once: true }],
      outputs: { sent: '${{ steps.send.json }}' },
    },
  });
  const steps = {
    first: [{ exit_code: 1 }, { timed_out: true }, { text: 'third' }],
    fetch: items.map((item) => (item % 2 ? [{ exit_code: 1 }, { json: item }] : { json: item })),
    'call/send': [0, 1, 3, 4, 5].map((json) => ({ json })),
    whole: { json: { sent: 'all' } },
    built: { json: { run: '${{ run.id }}' } },
  };
  const answers = { ask: items.map((item) => (item === 2 ? 'reject' : 'approve')) };
  const checks = [
    "steps.first.text == 'third' && steps.whole.json.sent == 'all' && steps.built.json.run == run.id",
    'steps.each.items.all(it, it.steps.fetch.json == it.item && it.steps.fetch.attempts == 1 + it.index % 2)',
    "steps.each.items.all(it, it.item == 2 ? it.status == 'stopped' : it.steps.call.json.sent == it.item)",
    "steps.soft.decided_by.kind == 'timer'",
  ];
  addTests(p, {
    all: { steps, answers, expect: { checks } },
    late: { steps: { ...steps, built: { timed_out: true } }, answers },
    short: { steps: { ...steps, fetch: [{}] }, answers },
  });

  expect(await problemsOf(p)).toEqual({
    all: '',
    late: has('the signal "built" did not come within 1d'),
    short: has('"fetch" has 1 stand-in, and the run came to it 2 times'),
  });
});

test("a test starts from an event, fills in a gate's form, and ends a goto that never does", async () => {
  const p = workflow({
    on: [
      {
        webhook: 'github',
        secret: 'HOOK',
        when: "event.body.action == 'opened'",
        inputs: { issue: '${{ event.body.number }}' },
      },
    ],
    inputs: { issue: { type: 'number' } },
    steps: [
      {
        id: 'review',
        checkpoint: 'Refund?',
        reviews: [],
        approvers: ['lead', 'finance'],
        approvals: 2,
        signed: true,
        inputs: { limit: { type: 'number' } },
        options: [
          { id: 'approve', then: 'continue' },
          { id: 'again', then: { goto: 'review' } },
        ],
      },
    ],
    outcomes: [{ text: 'Approved', consent: 'review' }],
  }).write({ 'workflows/main/tests/fixtures/opened.json': { action: 'opened', number: 7 } });
  const approve = { option: 'approve', inputs: { limit: 5 } };
  const opened = { body_file: 'fixtures/opened.json' };
  addTests(p, {
    opened: {
      ...opened,
      answers: { review: approve },
      expect: { checks: ["inputs.issue == 7 && steps.review.json.limit == 5 && run.trigger == 'webhook'"] },
    },
    closed: { event: { body: { action: 'closed' } }, expect: { status: 'passed_over' } },
    unwanted: { event: { body: { action: 'closed' } } },
    blank: { ...opened, answers: { review: 'approve' } },
    stranger: { ...opened, answers: { review: { ...approve, by: 'intern' } } },
    forever: { ...opened, answers: { review: 'again' } },
  });

  expect(await problemsOf(p)).toEqual({
    opened: '',
    closed: '',
    unwanted: has('passed over', 'is false'),
    blank: has('The input "limit" is required'),
    stranger: has('intern is not an approver of "review"'),
    forever: has('goto has led to it 100 times'),
  });
});

test("an answer corrects a gate's text as a person would, and never changes a real file", async () => {
  const draft = { id: 'draft', prompt: 'Write.', expect: { checks: ["!self.text.contains('TODO')"] } };
  const p = workflow(
    {
      inputs: { file: { default: 'notes.md' } },
      steps: [
        draft,
        { id: 'review', checkpoint: 'Send it?', reviews: ['draft'], editable: 'draft' },
        {
          id: 'notes',
          checkpoint: 'Keep?',
          reviews: [{ file: '${{ inputs.file }}' }],
          editable: { file: '${{ inputs.file }}' },
        },
      ],
      outputs: { sent: '${{ steps.draft.text }}' },
    },
    { 'countersign.yaml': AGENTS, 'workflows/main/notes.md': 'Old' },
  );
  const elsewhere = project({ 'real.md': 'Old' });
  const answering = (review: object, more: object = {}) => ({
    steps: { draft: { text: 'Helo' } },
    answers: { review: { option: 'approve', ...review }, notes: { option: 'approve', text: 'New' } },
    ...more,
  });
  addTests(p, {
    corrected: answering(
      { text: 'Hello' },
      { expect: { outputs: { sent: 'Hello' }, files: { 'notes.md': { text: 'New' } } } },
    ),
    unchanged: answering({ text: 'Helo' }, { expect: { outputs: { sent: 'Helo' } } }),
    unfit: answering({ text: 'TODO' }),
    rejected: answering({ option: 'reject', text: 'Hello' }),
    outside: answering({}, { inputs: { file: elsewhere.path('real.md') } }),
  });

  expect(await problemsOf(p)).toEqual({
    corrected: '',
    unchanged: '',
    unfit: has('unfit.yaml:', 'fails the "expect" of "draft"'),
    rejected: has('a correction would be lost'),
    outside: has('A test cannot change'),
  });
  expect([p.read('workflows/main/notes.md'), elsewhere.read('real.md')]).toEqual(['Old', 'Old']);
});
