import { expect, test } from 'vitest';
import { CLI, workflow } from '../support/project.ts';
import { decide, park } from './support.ts';

const GATE = { id: 'review', checkpoint: 'Send it?' };
const TIMED = { ...GATE, auto_advance: { option: 'approve', after: '1h' } };
const CONSENT = { text: 'A person approved it', consent: 'review' };
const DRAFT = { id: 'draft', prompt: 'Write it.' };

test.for([
  ['self-attestation', 'error', { steps: [DRAFT, { ...TIMED, reviews: ['draft'] }] }],
  ['consent-by-default', 'error', { steps: [TIMED], outcomes: [CONSENT] }],
  ['undeclared-review', 'warning', { steps: [DRAFT, TIMED] }],
  ['unbacked-consent', 'warning', { steps: [GATE], outcomes: [CONSENT.text] }],
  ['waivable-consent', 'warning', { steps: [{ ...GATE, answer_by: ['person', 'agent'] }], outcomes: [CONSENT] }],
] as const)('validate reports %s', async ([rule, severity, definition]) => {
  const p = workflow(definition, { 'countersign.yaml': { agents: { default: { command: 'cat' } } } });

  expect(await p.json('validate')).toMatchObject([{ rule, severity }]);
});

test('one approval does not give consent for an item whose gate was skipped', async () => {
  const p = workflow({ steps: [{ for_each: [1, 2], steps: [{ ...GATE, when: 'item == 1' }] }], outcomes: [CONSENT] });
  const { run, decision } = await park(p);

  await decide(p, decision, 'approve');

  expect(await p.json('show', run)).toMatchObject({ status: 'failed', outcomes: [{ met: false }] });
});

test('a step cannot answer a gate, even with no sandbox and a cleared environment', async () => {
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
