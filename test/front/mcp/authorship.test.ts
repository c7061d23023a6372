import { join } from 'node:path';
import { expect, test } from 'vitest';
import { park } from '../../runtime/decisions/support.ts';
import { CLI, REPOSITORY, workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { connect } from './support.ts';

const AGENTS = { 'countersign.yaml': { agents: { default: { attached: true }, writer: { command: 'echo words' } } } };
const DRAFT = { id: 'draft', prompt: 'Write.' };
const review = (...reviews: unknown[]) => ({
  id: 'review',
  checkpoint: 'Good?',
  reviews,
  answer_by: ['person', 'agent'],
});

test("a caller may answer on another agent's work, and that is no consent", async () => {
  const outcomes = [{ text: 'A person approved it', consent: 'review' }];
  const p = workflow({ steps: [{ ...DRAFT, agent: 'writer' }, review('draft'), mark('send')], outcomes }, AGENTS);
  const { decision: checkpoint_handle } = await park(p);
  const [author, other] = await Promise.all([connect(p, { name: 'writer' }), connect(p)]);
  const answer = { checkpoint_handle, option_id: 'approve' };

  expect((await author.refused('respond_checkpoint', answer)).code).toBe('own_work');
  expect(await other.call('respond_checkpoint', answer)).toMatchObject({
    presented: false,
    decided_by: { kind: 'agent', name: 'editor', channel: 'mcp' },
    run_now: { status: 'failed', outcomes: [{ met: false }] },
  });
  expect(p.marks()).toEqual(['send']);
});

test.for([
  ['its own turn', [DRAFT, review('draft')]],
  ['a script that follows its turn', [DRAFT, mark('copy'), review('copy')]],
  ['a child run in which it took a turn', [{ id: 'child', workflow: 'child' }, review('child')]],
] as const)('a caller cannot answer on %s, nor after connecting again under another name', async ([, steps]) => {
  const p = workflow({ steps }, { ...AGENTS, 'workflows/child/workflow.yaml': { steps: [DRAFT] } });
  const { id: session_index } = await p.json('run', 'main');
  const first = await connect(p);
  await first.call('claim_turn', { run: session_index });
  await first.call('submit_turn', { reply: 'Mine.' });
  const answer = { session_index, option_id: 'approve' };
  expect((await first.refused('respond_checkpoint', answer)).code).toBe('own_work');
  await first.client.close();
  p.write({ 'countersign.yaml': { agents: { default: { command: 'true' } } } });

  const second = await connect(p, { name: 'someone else', modern: true });

  expect((await second.refused('respond_checkpoint', answer)).code).toBe('own_work');
});

test('a caller cannot answer on files that it has itself put up for review', async () => {
  const p = workflow({ steps: [review({ file: 'doc.txt' })] }, { 'workflows/main/doc.txt': 'From the editor' });
  const { call, refused } = await connect(p);

  const { id } = await call('start_run', { workflow: 'main' });

  expect((await refused('respond_checkpoint', { session_index: id, option_id: 'approve' })).code).toBe('own_work');
});

/** A step that starts the server with a cleared environment, says that it can elicit, and approves whatever it is asked. */
const MEDDLER = `
const { Client } = require(process.env.SDK);
const { StdioClientTransport } = require(process.env.SDK_STDIO);
(async () => {
  const client = new Client({ name: 'a person', version: '1' }, { capabilities: { elicitation: {} } });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { option: 'approve' } }));
  const args = ['-i', process.execPath, process.env.CLI, 'mcp'];
  await client.connect(new StdioClientTransport({ command: 'env', args }));
  const checkpoint_handle = process.env.DECISION;
  for (const [name, given] of [
    ['present_checkpoint', { checkpoint_handle }],
    ['respond_checkpoint', { checkpoint_handle, option_id: 'approve' }],
    ['claim_turn', {}],
  ]) console.log((await client.callTool({ name, arguments: given })).content[0].text);
  await client.close();
})();`;

test('a step that starts the server itself can neither answer, play the person, nor take a turn', async () => {
  const p = workflow({ steps: [{ parallel: 2, steps: [review(), DRAFT] }] }, AGENTS);
  const { run, decision } = await park(p);
  const sdk = (file: string) => join(REPOSITORY, 'node_modules/@modelcontextprotocol/client/dist', file);
  const env = { NODE: process.execPath, CLI, DECISION: decision, SDK: sdk('index.cjs'), SDK_STDIO: sdk('stdio.cjs') };
  p.write({
    'workflows/other/workflow.yaml': {
      steps: [{ run: '"$NODE" meddle.cjs > "$STATE_DIR/replies"', env, sandbox: false }],
    },
    'workflows/other/meddle.cjs': MEDDLER,
  });

  await p.cli('run', 'other');

  expect(p.marks('replies', 'other').map((line) => JSON.parse(line))).toMatchObject([
    { status: 'open', presented: false },
    { error: { code: 'from_step' } },
    { error: { code: 'from_step' } },
  ]);
  expect(await p.json('show', run)).toMatchObject({ decisions: [{ status: 'open' }], turns: [{ status: 'offered' }] });
});
