import { expect, test } from 'vitest';
import { CLI, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { decide, park, REVISABLE } from './support.ts';

const GATE = { id: 'review', checkpoint: 'Send it?' };
const TIMED = { ...GATE, auto_advance: { option: 'approve', after: '1h' } };
const CONSENT = { text: 'A person approved it', consent: 'review' };
const DRAFT = { id: 'draft', prompt: 'Write it.' };

test('validate reports each way in which a gate could pass without a person', async () => {
  const ifRisky = (...before) => ({ steps: [...before, { ...GATE, when: 'vars.risky' }], outcomes: [CONSENT] });
  const options = [{ id: 'on', then: 'continue', set: { risky: 'steps.draft.json.risky' } }];
  const cases = [
    ['self-attestation', 'error', { steps: [DRAFT, { ...TIMED, reviews: ['draft'] }] }],
    ['consent-by-default', 'error', { steps: [TIMED], outcomes: [CONSENT] }],
    ['undeclared-review', 'warning', { steps: [DRAFT, TIMED] }],
    ['unbacked-consent', 'warning', { steps: [GATE], outcomes: [CONSENT.text] }],
    ['waivable-consent', 'warning', { steps: [{ ...GATE, answer_by: ['person', 'agent'] }], outcomes: [CONSENT] }],
    ['waivable-consent', 'warning', ifRisky({ ...DRAFT, sets: ['risky'] })],
    ['waivable-consent', 'warning', ifRisky(DRAFT, { checkpoint: 'Go on?', options })],
  ] as const;
  const fileOf = (index: number) => `workflows/case-${index}/workflow.yaml`;
  const p = workflow(ifRisky(DRAFT, { run: 'echo {}', sets: ['risky'] }), {
    'countersign.yaml': { agents: { default: { command: 'cat' } } },
    ...Object.fromEntries(cases.map(([, , definition], index) => [fileOf(index), definition])),
  });

  expect(await p.json('validate')).toMatchObject(
    cases.map(([rule, severity], index) => ({ file: fileOf(index), rule, severity })),
  );
});

test('a gate gives no consent if `when` skips it, `goto` jumps over it, or a variable speaks for it', async () => {
  const steps = [
    { ...GATE, id: 'skipped', when: 'false' },
    { goto: 'end' },
    { ...GATE, id: 'jumped' },
    { id: 'end', set: { review: "{'option': 'approve'}" } },
    { ...GATE, when: "vars.review.option == ''" },
  ];
  const outcomes = ['skipped', 'jumped', 'review'].map((consent) => ({ ...CONSENT, consent }));

  const { code, json } = await workflow({ steps, outcomes }).cli('run', 'main', '--json');

  expect([code, json.status, ...json.outcomes.map(({ met }) => met)]).toEqual([1, 'failed', false, false, false]);
});

test('a workflow whose timer could give consent does not run', async () => {
  const p = workflow({ steps: [TIMED], outcomes: [CONSENT] });

  expect((await p.cli('run', 'main')).code).toBe(2);
  expect(await p.json('runs')).toEqual([]);
});

test('a loop asks once for each item, and again after "revise"; all the answers together are consent', async () => {
  const steps = [mark('draft'), { ...GATE, reviews: ['draft'], options: REVISABLE }];
  const p = workflow({ steps: [{ for_each: ['a', 'b'], steps }], outcomes: [CONSENT] });
  const { run } = await park(p);

  for (const option of ['approve', 'revise', 'approve'])
    await decide(p, (await p.json('inbox'))[0].id, option, '--note', 'Again');

  const { status, outcomes, decisions } = await p.json('show', run);
  expect([status, outcomes[0].met]).toEqual(['succeeded', true]);
  expect(decisions.map(({ item, option }) => `${item} ${option}`)).toEqual([
    '"a" approve',
    '"b" revise',
    '"b" approve',
  ]);
});

test('a channel that person_channels leaves out neither presents nor answers', async () => {
  const p = workflow({ steps: [GATE] }, { 'countersign.yaml': { person_channels: ['tty'] } });
  const { decision } = await park(p);

  expect((await decide(p, decision, 'approve')).json.error.code).toBe('channel');
  expect(await p.json('inbox')).toMatchObject([{ id: decision, presented: false }]);
});

test('one approval does not give consent for an item whose gate was skipped', async () => {
  const p = workflow({
    steps: [{ for_each: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], steps: [{ ...GATE, when: 'item == 1' }] }],
    outcomes: [CONSENT],
  });
  const { run, decision } = await park(p);

  await decide(p, decision, 'approve');

  expect(await p.json('show', run)).toMatchObject({ status: 'failed', outcomes: [{ met: false }] });
});

sqliteTest('a step cannot answer a gate, even with no sandbox and a cleared environment', async () => {
  const p = workflow({ steps: [GATE] });
  const { decision } = await park(p);
  await p.cli('show', decision);
  const env = { NODE: process.execPath, CLI, DECISION: decision };
  const run = 'env -i "$NODE" "$CLI" approve "$DECISION" --json > "$STATE_DIR/reply"';
  p.write({ 'workflows/other/workflow.yaml': { steps: [{ run, env, sandbox: false }] } });

  await p.cli('run', 'other');

  expect(JSON.parse(p.read('.countersign/state/other/reply'))).toMatchObject({ error: { code: 'from_step' } });
  expect(await p.json('inbox')).toMatchObject([{ id: decision }]);
});

test.runIf(HAS_SANDBOX)('a sandboxed step is refused the inbox, and not told that it is empty', async () => {
  const p = workflow({ steps: [{ run: '"$NODE" "$CLI" inbox', env: { NODE: process.execPath, CLI } }] });

  expect((await p.json('run', 'main')).steps).toMatchObject([{ exit_code: 5 }]);
});

sqliteTest('a step cannot retry a run, which would accept changed code', async () => {
  const retry = { run: '"$NODE" "$CLI" retry "$RUN" --json > "$STATE_DIR/reply"', sandbox: false };
  const p = workflow({ steps: [{ run: 'false' }] });
  const env = { NODE: process.execPath, CLI, RUN: (await p.json('run', 'main')).id };

  await p.write({ 'workflows/other/workflow.yaml': { steps: [{ ...retry, env }] } }).cli('run', 'other');

  expect(JSON.parse(p.read('.countersign/state/other/reply'))).toMatchObject({ error: { code: 'from_step' } });
});
