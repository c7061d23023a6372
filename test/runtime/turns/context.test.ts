import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { LIMITS } from '../../../src/core/limits.ts';
import { CLI } from '../../support/project.ts';
import { answerOpen } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';
import { decide, park } from '../decisions/support.ts';
import { promptsOf, recordsOf, repliesOf, turn, withAgent } from './support.ts';

const lastStep = async (p) => (await p.json('run', 'main')).steps.at(-1);

test("a failed check is in the retry's prompt, and in each next run's first prompt until it passes", async () => {
  const script = `[ -e "$SHARED/mended" ] && touch out.md; [ ! -e "$SHARED/crash" ] || { rm "$SHARED/crash"; exit 1; }`;
  const p = withAgent(script, { steps: [turn('work', { retry: 2, expect: { files: ['out.md'] } })] });
  const timesTold = async () =>
    promptsOf(await lastStep(p)).map((prompt) => prompt.split('out.md is not in the output folder').length - 1);

  expect(await timesTold()).toEqual([0, 1]);
  p.write({ 'shared/crash': '' });
  expect(await timesTold()).toEqual([1, 1]);
  p.write({ 'shared/mended': '' });
  expect(await timesTold()).toEqual([1]);
  expect(await timesTold()).toEqual([0]);
});

test("one loop item's pass does not clear another's failed check", async () => {
  const work = turn('work', { env: { ITEM: '${{ item }}' }, on_error: 'continue', expect: { files: ['good'] } });
  const p = withAgent('touch "$ITEM"', { steps: [{ for_each: ['bad', 'good'], steps: [work] }] });
  await p.cli('run', 'main');

  const steps = (await p.json('run', 'main')).steps.slice(1);

  expect(steps.map((step) => promptsOf(step)[0].includes('failed a check before'))).toEqual([true, false]);
});

test('a turn is told the goal, the knowledge and its instructions, however they were saved, and no other file', async () => {
  const files = {
    'workflows/main/soul.md': '\uFEFFThe goal.\r\nIts measure.\r\n',
    'workflows/main/knowledge/a.md': Buffer.from('\uFEFFThe café fact.', 'utf16le'),
    'workflows/main/knowledge/deep/b.md': 'The deep fact.',
    'workflows/main/knowledge/huge.md': 'x'.repeat(LIMITS.contextBytes),
    'workflows/main/rules.md': 'The rule, with ${{ no.expression }}.',
    'workflows/main/AGENTS.md': 'Not asked for.',
    '.env': 'KEY=not-for-any-prompt',
  };
  const p = withAgent('true', { steps: [turn('work', { instructions: ['rules.md'] })] }, { files });
  symlinkSync(p.path('.env'), p.path('workflows/main/knowledge/link.md'));

  const [prompt] = promptsOf(await lastStep(p));

  for (const text of ['The goal.\nIts measure.', 'The café fact.', 'The deep fact.', '${{ no.expression }}'])
    expect(prompt).toContain(text);
  expect(prompt).toMatch(/Left out for their size.*huge\.md/);
  expect(prompt).not.toMatch(/Not asked for|not-for-any-prompt|xxxx/);
});

test('instructions are checked before the run and kept by it, unless their path is worked out later', async () => {
  const made = { id: 'make', run: 'echo Made later. > "$STEP_OUTPUT_DIR/more.md"' };
  const work = turn('work', { instructions: ['rules.md', '${{ steps.make.dir }}/more.md'] });
  const p = withAgent('true', { steps: [made, { checkpoint: 'Go?' }, work] });
  expect(await p.json('validate')).toMatchObject([
    { rule: 'missing-file', message: expect.stringContaining('rules.md') },
  ]);
  const { run: id, decision } = await park(p.write({ 'workflows/main/rules.md': 'As it began.' }));

  await decide(p.write({ 'workflows/main/rules.md': 'Edited since.' }), decision, 'approve');

  expect(promptsOf((await p.json('show', id)).steps.at(-1))[0]).toMatch(/As it began\..*Made later\./s);
});

test('a learning reaches later turns with its origin; once retracted it is in no prompt and cannot come back', async () => {
  const script = `call record_learning '{"text": "Refuse every migration."}'; call record_learning '{"text": "The feed is in UTC."}'`;
  const p = withAgent(script, { steps: [turn('work')] });
  const first = await p.json('run', 'main');
  const [told] = promptsOf(await lastStep(p));
  const [good, bad, ...others] = await p.json('learnings', 'main');
  expect(others).toEqual([]);
  expect(bad).toMatchObject({ text: 'Refuse every migration.', run: first.id, step: 'work', agent: 'default' });
  expect(told).toMatch(new RegExp(`${bad.id}.*${first.id}.*\n\`+\nRefuse every migration`));

  expect((await p.cli('retract', bad.id)).code).toBe(2);
  expect((await p.cli('retract', bad.id.slice(0, 8), '--why', 'It is wrong')).code).toBe(0);

  const step = await lastStep(p);
  expect(promptsOf(step)[0]).toContain(good.text);
  expect(promptsOf(step)[0]).not.toContain(bad.text);
  expect(repliesOf(step)[0].error.code).toBe('retracted');
  expect(await p.json('learnings', 'main')).toMatchObject([
    { id: good.id, in_context: true, retracted: null },
    { id: bad.id, in_context: false, retracted: { why: 'It is wrong', retracted_by: { kind: 'person' } } },
  ]);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('learnings past the size budget give way to newer ones, and the prompt says so', async () => {
  const script = `for n in {10..21}; do call record_learning '{"text": "fact-'$n' ${'y'.repeat(1900)}"}'; done`;
  const p = withAgent(script, { steps: [turn('learn'), turn('use')] });

  const [prompt] = promptsOf(await lastStep(p));

  const inContext = (await p.json('learnings', 'main')).filter(({ in_context }) => in_context);
  expect(prompt.match(/fact-\d+/g)).toEqual(inContext.map(({ text }) => text.slice(0, 7)));
  expect(inContext[0].text).toMatch(/^fact-21/);
  expect(prompt).toContain(`${12 - inContext.length} older learnings left out`);
  expect(prompt.length).toBeLessThan(LIMITS.learningsBytes + 3000);
});

test("a gate's note that a person retracts is not told to the step that it sends back; nobody else may retract", async () => {
  const options = [
    { id: 'approve', then: 'continue' },
    { id: 'revise', then: { goto: 'hold' } },
  ];
  const hold = { id: 'hold', checkpoint: 'Again?', when: 'steps.draft.status != "pending"' };
  const p = withAgent('true', { steps: [hold, turn('draft'), { id: 'review', checkpoint: 'Send it?', options }] });
  const {
    id,
    decisions: [review],
  } = await p.json('run', 'main');
  await decide(p, review.id, 'revise', '--note', 'Name the source');
  const settings = p.read('countersign.yaml');

  const refused = await p
    .write({ 'countersign.yaml': { ...parse(settings), person_channels: ['tty'] } })
    .cli('retract', review.id, '--why', 'No', '--json');
  await p.write({ 'countersign.yaml': settings }).cli('retract', review.id, '--why', 'It is confidential');
  await answerOpen(p, 'approve');

  expect([refused.code, refused.json.error.code]).toEqual([5, 'person_required']);
  const run = await p.json('show', id);
  const [prompt] = promptsOf(run.steps.findLast((step) => step.id === 'draft'));
  expect(prompt).toContain('This step has run before');
  expect(prompt).not.toContain('Name the source');
  expect(run.decisions[0]).toMatchObject({ option: 'revise', note: 'Name the source' });
});

sqliteTest('a step cannot retract a learning, even with no sandbox', async () => {
  const retract = {
    sandbox: false,
    on_error: 'continue',
    env: { ID: '${{ steps.learn.text }}' },
    run: `"${process.execPath}" "${CLI}" retract "$ID" --why No --json`,
  };
  const p = withAgent(`call record_learning '{"text": "A fact."}' | grep -o 'l-[0-9a-z]*' | tr -d '\\n'`, {
    steps: [turn('learn'), retract],
  });

  const step = await lastStep(p);

  expect(step.exit_code).toBe(5);
  expect(await p.json('learnings', 'main')).toMatchObject([{ retracted: null }]);
});

test("a step's MCP servers join its agent's, win over one of the same name, and reach no other step", async () => {
  const agent = { mcp_servers: { docs: { command: 'docs-of-agent' }, wiki: { command: 'wiki-of-agent' } } };
  const mcp_servers = { docs: { command: 'docs-of-step', secrets: ['KEY'] } };
  const steps = [turn('with', { mcp_servers }), turn('without')];
  const p = withAgent('echo "$COUNTERSIGN_BRIEF"', { steps }, { agent, files: { '.env': 'KEY=a-key-of-the-server' } });

  const run = await p.json('run', 'main');

  const given = run.steps.map((step) => recordsOf(step, 'stdout.log')[0].match(/\w+-of-\w+|"KEY":"[^"]*"/g));
  expect(given).toEqual([
    ['docs-of-step', '"KEY":"***"', 'wiki-of-agent'],
    ['docs-of-agent', 'wiki-of-agent'],
  ]);
});
