import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { decide, park } from '../../runtime/decisions/support.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { ATTACHED, chooses, connect } from './support.ts';

const DRAFT = { id: 'draft', prompt: 'Write.' };
const DAY_MS = 86_400_000;

sqliteTest(
  'a run parks for an attached turn, however long, and the turn is checked, retried and sealed like any other',
  async () => {
    const draft = { ...DRAFT, retry: 2, expect: { files: ['draft.md'] }, env: { TONE: 'dry' }, secrets: ['KEY'] };
    const use = {
      run: 'cat',
      stdin: '${{ steps.draft.json.words }} ${{ steps.draft.files["draft.md"] }} ${{ steps.draft.text }}',
    };
    const agents = { default: { attached: true, env: { TONE: 'warm', LENGTH: 'short' } } };
    const files = { 'countersign.yaml': { agents }, '.env': 'KEY=the-secret-key' };
    const p = workflow({ steps: [mark('first'), draft, use] }, files).setClock();
    const parked = await p.cli('run', 'main');
    expect([parked.code, parked.stdout]).toEqual([3, expect.stringContaining('countersign mcp')]);
    p.advanceClock(DAY_MS);
    const { call, client } = await connect(p);

    const first = await call('claim_turn');
    expect(first).toMatchObject({
      step: 'draft',
      attempt: 1,
      env: { TONE: 'dry', LENGTH: 'short' },
      deadline: '2030-01-08T10:00:00.000Z',
    });
    expect(JSON.stringify(first)).not.toContain('the-secret-key');
    const offered = (await client.listTools()).tools.map(({ name }) => name);
    expect(offered).toEqual(
      expect.arrayContaining([...first.prompt.matchAll(/`([a-z]+_[a-z_]+)[ `]/g)].map(([, name]) => name)),
    );
    expect(await call('submit_turn', { reply: 'All done.' })).toMatchObject({
      verdict: { status: 'failed' },
      status: 'waiting',
    });

    const second = await call('claim_turn', { run: null });
    expect(second.prompt).toContain('draft.md is not in the output folder');
    p.write({ [join(second.output_dir, 'draft.md')]: 'Dear all' });
    await call('set_output', { value: { words: 2 }, turn: '' });
    await call('report_concern', { text: 'I saw the-secret-key' });
    const run = await call('submit_turn', { reply: 'I used the-secret-key', files: { 'notes/more.txt': 'More' } });

    expect(run).toMatchObject({ verdict: { status: 'succeeded' }, status: 'succeeded' });
    expect(run.steps[1]).toMatchObject({
      attempts: 2,
      concerns: ['I saw ***'],
      files: expect.arrayContaining(['notes/more.txt']),
    });
    expect((await p.json('logs', run.id)).at(-1).stdout).toBe('2 Dear all I used ***');
    p.write({ [join(second.output_dir, 'draft.md')]: 'An afterthought' });
    expect(await p.json('audit')).toMatchObject({ ok: true });
  },
);

test.for([
  [
    'reports failure as it is submitted',
    ({ call }) => void call('report_failure', { reason: 'No source' }),
    /No source/,
  ],
  ['leaves a link', (_, { output_dir }) => symlinkSync('/nowhere', join(output_dir, 'link')), /link/],
] as const)('a turn that %s fails, whatever its reply', async ([, act, cause]) => {
  const mcp = await connect(workflow({ steps: [DRAFT] }, ATTACHED));
  await mcp.call('start_run', { workflow: 'main' });
  await act(mcp, await mcp.call('claim_turn'));

  expect(await mcp.call('submit_turn', { reply: 'Done.' })).toMatchObject({
    status: 'failed',
    error: expect.stringMatching(cause),
  });
});

sqliteTest("a turn's bad call, and one to a tool of another kind of turn, are refused and journalled", async () => {
  const p = workflow({ steps: [DRAFT] }, ATTACHED);
  const { call, refused } = await connect(p);
  const { id } = await call('start_run', { workflow: 'main' });
  await call('claim_turn');

  expect((await refused('report_failure', { why: 'x' })).code).toBe('bad_arguments');
  expect((await refused('record_learning', { text: 'x', colour: 'red' })).message).toContain('colour');
  expect((await refused('record_learning', { text: 'x'.repeat(100_000) })).message).toMatch(/text.*keep it to/);
  expect((await refused('set_workflow_contract_version', { version: '1.0.1' })).code).toBe('unknown_tool');

  expect((await p.json('show', id)).steps[0].history[0].tool_calls).toMatchObject([
    { tool: 'report_failure', transport: 'attached', refused: { code: 'bad_arguments' } },
    ...Array(2).fill({ tool: 'record_learning', refused: { code: 'bad_arguments' } }),
    { tool: 'set_workflow_contract_version', refused: { code: 'not_granted' } },
  ]);
});

sqliteTest('bad input leaves a turn open, and authority ends when it is submitted', async () => {
  const p = workflow({ steps: [DRAFT, { ...DRAFT, id: 'polish' }] }, ATTACHED);
  const { call, refused } = await connect(p);
  await call('start_run', { workflow: 'main' });
  expect((await refused('set_output', { value: 1 })).code).toBe('no_turn');
  const { turn, run } = await call('claim_turn');
  for (const given of [{ files: { '../prompt.md': 'x' } }, { files: { '': 'x' } }, { reply: 'x'.repeat(2 ** 20 + 1) }])
    expect((await refused('submit_turn', given)).code).toBe('bad_arguments');
  await call('submit_turn');

  expect((await call('claim_turn')).step).toBe('polish');

  for (const handle of [turn, `${run}.guess`, 'nonsense']) {
    expect((await refused('report_failure', { turn: handle, reason: 'Late' })).code).toBe('turn_ended');
    expect((await refused('submit_turn', { turn: handle })).code).toBe('turn_ended');
  }
  expect((await call('submit_turn')).status).toBe('succeeded');
});

sqliteTest(
  'a turn outlasts its client: its handle works on a new connection, until another client takes it over',
  async () => {
    const p = workflow({ steps: [DRAFT] }, ATTACHED);
    const first = await connect(p);
    await first.call('start_run', { workflow: 'main' });
    const { turn, output_dir } = await first.call('claim_turn');
    await first.kill();
    const [again, other] = await Promise.all([connect(p), connect(p, { name: 'other' })]);

    await again.call('set_output', { turn, value: 'kept' });
    expect((await other.refused('claim_turn')).code).toBe('turn_taken');
    await again.client.close();

    expect(await other.call('claim_turn')).toMatchObject({ attempt: 1, output_dir });
    expect((await other.refused('submit_turn', { turn })).code).toBe('turn_ended');
    expect((await other.call('submit_turn')).steps).toMatchObject([
      { status: 'succeeded', files: ['set-output.json'] },
    ]);
  },
);

test('clients that claim at once get different turns, while another process owns the run', async () => {
  const p = workflow(
    { steps: [{ for_each: ['a', 'b'], parallel: 2, steps: [{ prompt: 'Do ${{ item }}.' }] }] },
    ATTACHED,
  );
  const waiting = p.start('run', 'main', '--wait');
  const clients = await Promise.all([connect(p), connect(p), connect(p)]);
  await until(async () => (await clients[0].call('list_runs')).runs[0]?.status === 'waiting');

  const claims = await Promise.allSettled(clients.map(({ call }) => call('claim_turn')));

  expect(claims.map(({ value, reason }) => value?.prompt.slice(0, 5) ?? /turn_taken/.exec(reason)[0]).sort()).toEqual([
    'Do a.',
    'Do b.',
    'turn_taken',
  ]);
  await Promise.all(clients.map(({ call }, index) => claims[index].value && call('submit_turn')));
  expect((await waiting.done).code).toBe(0);
});

sqliteTest('a turn times out with no process alive, keeps what it wrote, and takes nothing late', async () => {
  const p = workflow({ steps: [{ ...DRAFT, timeout: '10m' }] }, ATTACHED).setClock();
  const first = await connect(p);
  await first.call('start_run', { workflow: 'main' });
  const { turn, run, output_dir } = await first.call('claim_turn');
  p.write({ [join(output_dir, 'half.md')]: 'Dear' });
  await first.kill();
  p.advanceClock(600_000);

  const { refused, call } = await connect(p);

  expect((await refused('submit_turn', { turn })).code).toBe('turn_ended');
  expect(await call('resume_run', { run })).toMatchObject({
    error: expect.stringContaining('timed out after 10m'),
    steps: [{ status: 'failed', files: ['half.md'] }],
  });
});

sqliteTest('cancelling a run ends its turns, taken or not', async () => {
  const p = workflow({ steps: [{ for_each: [1, 2], parallel: 2, steps: [DRAFT] }] }, ATTACHED);
  const { call, refused } = await connect(p);
  const { id } = await call('start_run', { workflow: 'main' });
  await call('claim_turn');

  expect(await p.json('cancel', id)).toMatchObject({ status: 'cancelled', turns: [] });

  expect((await refused('submit_turn')).code).toBe('turn_ended');
  expect((await refused('claim_turn')).code).toBe('no_turn');
});

sqliteTest('approved content that changes while a turn is on offer is asked about before the turn starts', async () => {
  const gate = { checkpoint: 'Good?', reviews: [{ file: 'doc.txt' }] };
  const p = workflow({ steps: [gate, DRAFT] }, { ...ATTACHED, 'workflows/main/doc.txt': 'first' });
  await decide(p, (await park(p)).decision, 'approve');
  p.write({ 'workflows/main/doc.txt': 'second' });
  const { call } = await connect(p);

  const { turn, decisions } = await call('claim_turn');

  expect(turn).toBeNull();
  await decide(p, decisions.find(({ status }) => status === 'open').id, 'approve');
  expect(await call('claim_turn')).toMatchObject({ step: 'draft', attempt: 1 });
});

sqliteTest('a turn on offer goes to whatever the agent has since become', async () => {
  const p = workflow({ steps: [DRAFT] }, ATTACHED);
  const { id } = await p.json('run', 'main');
  p.write({ 'countersign.yaml': { agents: { default: { command: 'echo words' } } } });

  expect((await p.json('resume', id)).status).toBe('succeeded');
});

sqliteTest("a turn that yields asks the person, and the step's next turn has the answer", async () => {
  const p = workflow({ steps: [DRAFT] }, ATTACHED);
  const { call, refused } = await connect(p, { person: () => chooses('formal', 'They are new to us') });
  await call('start_run', { workflow: 'main' });
  await call('claim_turn');

  const { checkpoint_handle } = await call('yield_checkpoint', { message: 'Which tone?', options: ['warm', 'formal'] });

  expect((await refused('respond_checkpoint', { checkpoint_handle, option_id: 'warm' })).code).toBe('person_required');
  await call('present_checkpoint', { checkpoint_handle });
  expect((await call('resume_checkpoint', { checkpoint_handle })).next).toContain('claim_turn');
  expect((await call('claim_turn')).prompt).toMatch(/Which tone\?[\s\S]*formal[\s\S]*They are new to us/);
  expect((await call('submit_turn')).status).toBe('succeeded');
});

sqliteTest("what a turn learned, and the answer to its request, reach the next run's turn", async () => {
  const { call } = await connect(workflow({ steps: [DRAFT] }, ATTACHED), { person: () => chooses('weekly') });
  const nextPrompt = () => call('start_run', { workflow: 'main' }).then(async () => (await call('claim_turn')).prompt);
  await nextPrompt();
  await call('record_learning', { text: 'The feed is late on Mondays' });
  await call('create_human_input_request', { question: 'How often?', options: ['daily', 'weekly'] });
  await call('submit_turn');

  await call('present_checkpoint', { checkpoint_handle: (await call('list_checkpoints')).decisions[0].id });

  expect(await nextPrompt()).toMatch(/weekly[\s\S]*late on Mondays/);
  await call('submit_turn');
  expect(await nextPrompt()).not.toContain('weekly');
});

sqliteTest('the holder of a turn gets its signal links whole, and no imitation of one is given the token', async () => {
  const env = { LINK: "${{ signal_url('built') }}", FAKE: `/hooks/signals/r-1/x?key=***.${'0'.repeat(32)}.30` };
  const steps = [{ ...DRAFT, prompt: `Call ${env.LINK}.`, env }, { wait: { signal: 'built' } }];
  const p = workflow({ steps }, { 'countersign.yaml': { agents: { default: { attached: true } } } });
  const { id } = await p.json('run', 'main');
  const { call } = await connect(p);

  const turn = await call('claim_turn');
  const [, token] = /\?key=(\w{32})\./.exec(turn.env.LINK);
  expect([turn.prompt, turn.env.FAKE]).toEqual([expect.stringContaining(turn.env.LINK), env.FAKE]);
  await call('submit_turn', { reply: `Called ${turn.env.LINK}.` });
  expect(JSON.stringify(await p.json('show', id))).not.toContain(token);
});
