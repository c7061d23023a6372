import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { status } from '../../../src/app/status/status.ts';
import { runView } from '../../../src/app/views/run-view.ts';
import { workflow } from '../../support/project.ts';
import { scriptedModel } from '../../support/scripted-model.ts';
import { until } from '../../support/wait.ts';
import { DAY_MS, daily, feed, renamed, SUM, TOTAL } from './support.ts';

/** A scripted agent. As a reviewer it notes its turn, and makes the calls in calls.json, with `LATEST` for the newest run. */
const AGENT = `#!/usr/bin/env node
const fs = require('node:fs');
const { NOTES, COUNTERSIGN_TURN_URL: url, COUNTERSIGN_TURN_TOKEN: token } = process.env;
const prompt = fs.readFileSync(0, 'utf8');
const role = /You are \`(\\w+)\`/.exec(prompt)?.[1];
(async () => {
  if (!role) return console.log('All eight prices were checked.');
  fs.appendFileSync(NOTES + '/turns', role + '\\n');
  if (fs.existsSync(NOTES + '/broken')) process.exit(1);
  const calls = fs.existsSync(NOTES + '/calls.json') ? fs.readFileSync(NOTES + '/calls.json', 'utf8') : '[]';
  const filled = calls.replaceAll('LATEST', /Run (r-\\w+)/.exec(prompt)[1]).replaceAll('CANDIDATE', /f-\\w{12}/.exec(prompt)?.[0]);
  for (const [name, args] of JSON.parse(filled)) {
    const headers = { authorization: 'Bearer ' + token, 'content-type': 'application/json' };
    const reply = await fetch(url + '/tools/' + name, { method: 'POST', headers, body: JSON.stringify(args) });
    console.log((await reply.json()).error?.code ?? 'accepted');
  }
})();
`;

async function reviewed(steps: object[] = [SUM], files = {}) {
  const project = await daily(steps, { ...TOTAL, ...files });
  const { p, app } = project;
  const agents = { default: { command: './agent.cjs', env: { NOTES: p.root } } };
  p.write({ 'agent.cjs': AGENT, 'countersign.yaml': { sandbox: 'off', agents, pulse: { agent: 'default' } } });
  const reviews = async () => (await status(app)).workflows[0].pulse.reviews;
  return {
    ...project,
    reviews,
    turns: () => (p.exists('turns') ? p.read('turns').trim().split('\n') : []),
    async lastTurn(module: string) {
      const run = await runView(app, (await reviews()).find((review) => review.module === module).last_run);
      const read = (name) => readFileSync(join(run.steps[0].dir, '..', name), 'utf8');
      return { prompt: read('prompt.md'), replies: () => read('stdout.log').trim().split('\n') };
    },
  };
}

const cite = (quote, run = 'LATEST', step = 'sum') => [{ run, step, quote }];

test('a healthy run calls no model, and each module still reviews within "every"', async () => {
  const { p, days, pass, turns, reviews } = await reviewed();
  await days(7, feed);
  expect(turns()).toEqual([]);

  pass(2 * DAY_MS);
  await p.cli('prune', '--older-than', '1d');
  expect((await p.cli('status')).stdout).toContain('bug_review is overdue, strategy_auditor is overdue');
  await days(3, feed);

  expect(turns()).toEqual(['bug_review', 'strategy_auditor']);
  expect(await reviews()).toMatchObject([{ overdue: false }, { overdue: false }]);
  expect(await p.json('runs')).toHaveLength(4);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test("a secret that a reviewer reads in a step's files is masked in what it files", async () => {
  const { p, days, pass, findings } = await reviewed([{ ...SUM, secrets: ['TOKEN'] }]);
  const filed = {
    subject: 'leak',
    severity: 'high',
    message: 'It holds hunter2-hunter2.',
    evidence: cite('"total": '),
  };
  p.env.TOKEN = 'hunter2-hunter2';
  p.write({ 'calls.json': [['file_finding', filed]] });
  await days(1, feed);
  pass(8 * DAY_MS);

  await days(1, feed);

  expect((await findings()).map(({ message }) => message)).toEqual(Array(2).fill('It holds ***.'));
});

test('a worker calls a reviewer whose time has come, and spends nothing if nothing has run since', async () => {
  const { p, days, pass, turns, reviews } = await reviewed();
  await days(1, feed);
  const isDone = async () => (await reviews()).every(({ overdue }) => !overdue);

  pass(8 * DAY_MS);
  p.start('worker');
  await until(isDone);
  pass(8 * DAY_MS);
  await until(isDone);

  expect(turns()).toEqual(['bug_review', 'strategy_auditor']);
});

test('a candidate calls its own module once, whose opinion closes nothing', async () => {
  const { p, days, turns, findings, lastTurn } = await reviewed();
  const opinion = { verdict: 'doubted', reason: 'It looks fine.', evidence: cite('{"total": 0.00}') };
  p.write({
    'calls.json': [
      ['judge_candidate', { ...opinion, finding: 'CANDIDATE' }],
      ['judge_candidate', { ...opinion, finding: 'f-another' }],
    ],
  });
  await days(2, feed);

  await days(3, (day) => feed(day, renamed));

  expect(turns()).toEqual(['strategy_auditor']);
  expect((await lastTurn('strategy_auditor')).replies()).toEqual(['accepted', 'not_a_candidate']);
  expect(await findings()).toMatchObject([
    { status: 'open', severity: 'high', judgement: { verdict: 'doubted', by: { kind: 'agent' } } },
  ]);
});

test('a finding that cites no real evidence is refused', async () => {
  const { p, days, pass, findings, lastTurn } = await reviewed([SUM, { id: 'check', prompt: 'Check the prices.' }]);
  const claim = { subject: 'Unchecked prices', severity: 'low', message: 'It read nothing.' };
  const quote = 'All eight prices were checked.';
  const citations = [
    [],
    cite(quote, 'r-000000000000'),
    cite(quote, 'LATEST', 'no-step'),
    cite(quote),
    cite(quote, 'LATEST', 'check'),
  ];
  p.write({ 'calls.json': citations.map((evidence) => ['file_finding', { ...claim, evidence }]) });
  await days(1, feed);

  pass(7 * DAY_MS);
  const { id } = await days(1, feed);

  const [first, ...replies] = (await lastTurn('bug_review')).replies();
  expect(first).not.toBe('accepted');
  expect(replies).toEqual(['no_evidence', 'no_evidence', 'no_evidence', 'accepted']);
  expect((await findings()).find(({ module }) => module === 'bug_review')).toMatchObject({
    rule: 'reported-bug',
    step: 'check',
    evidence: [{ run: id, path: 'check#1', file: 'stdout.log', text: quote }],
  });
});

test('a reviewer gets traces of scripts and agents alike, within its size, and nothing that was retracted', async () => {
  const loud = Array.from({ length: 12 }, (_, i) => ({ id: `loud-${i}`, run: 'seq 100000 | tee /dev/stderr' }));
  const worried = { id: 'worried', run: 'test -e calm || echo "CONCERNS: the moon is cheese"' };
  const steps = [SUM, worried, { id: 'check', prompt: 'Check.' }, ...loud];
  const { p, days, pass, write, findings, lastTurn } = await reviewed(steps, { 'soul.md': 'Keep the shelves full.' });
  await days(1, feed);
  const [{ id }] = await findings();
  await p.cli('dismiss', id);
  await p.cli('retract', id, '--why', 'It was a joke.');
  write({ calm: '', 'soul.md': `Keep the shelves full.\n${'And more. '.repeat(20_000)}` });

  pass(7 * DAY_MS);
  await days(1, feed);

  const [bugs, strategy] = [(await lastTurn('bug_review')).prompt, (await lastTurn('strategy_auditor')).prompt];
  for (const prompt of [bugs, strategy]) {
    expect(prompt).toMatch(/step sum#1:\n+`+\nscript, code \w+.*\nsucceeded, exit code 0/);
    expect(prompt).toMatch(/step check#1:\n+`+\nagent default, code \w+.*\nsucceeded, exit code 0/);
    expect(prompt).not.toContain(id);
    expect(Buffer.byteLength(prompt)).toBeLessThan(68 * 1024);
  }
  expect(bugs).toContain('That belongs to `strategy_auditor`');
  expect(bugs).not.toContain('shelves');
  expect(strategy).toContain('Keep the shelves full.');
});

test('a reviewer that fails harms no run, rests, and is given its candidate again', async () => {
  const { p, days, run, turns, reviews } = await reviewed();
  p.write({ broken: '' });
  await days(1, feed);

  expect((await days(1, (day) => feed(day, renamed))).status).toBe('succeeded');
  await run({}, { after: 60_000 });
  expect(turns()).toHaveLength(1);
  expect((await reviews())[1].error).toContain('exited with code 1');

  await days(1);
  expect(turns()).toHaveLength(2);
});

test('a model reviews through its tools, and what it used is recorded', async () => {
  const model = await scriptedModel((prompt) => {
    const [finding, run] = [/f-\w{12}/.exec(prompt)[0], /Run (r-\w+)/.exec(prompt)[1]];
    const opinion = { finding, verdict: 'confirmed', reason: 'The total is 0.', evidence: cite('"total": 0.00', run) };
    return [{ call: 'judge_candidate', with: opinion }, 'I read two runs.'];
  });
  const agents = { cheap: { model: 'scripted', base_url: model.url } };
  const { p, days, write, findings } = await daily(SUM, TOTAL, { agents, pulse: { agent: 'cheap' } });
  await days(1, feed);
  expect(model.requests).toEqual([]);
  write(feed(1, renamed));

  await p.cli('run', 'main');

  expect(await findings()).toMatchObject([{ judgement: { verdict: 'confirmed', by: { name: 'cheap' } } }]);
  const { reviews } = (await p.json('status')).workflows[0].pulse;
  expect(reviews.map(({ tokens }) => tokens > 0)).toEqual([false, true]);
});

test('an agent that cannot review is refused in the settings', async () => {
  const settings = (agent) => ({ 'countersign.yaml': { agents: { me: { attached: true } }, pulse: { agent } } });
  const p = workflow({ steps: [{ run: 'true' }] }, settings('mee'));
  expect(await p.json('validate')).toMatchObject([{ rule: 'unknown-agent' }]);

  expect(await p.write(settings('me')).json('validate')).toMatchObject([{ rule: 'wrong-value' }]);
});

test('reviews go on once a clock that was a year ahead is corrected', async () => {
  const { days, pass, turns } = await reviewed();
  await days(1, feed);
  pass(365 * DAY_MS);
  await days(1, feed);
  expect(turns()).toHaveLength(2);

  pass(-365 * DAY_MS);
  await days(1, feed);

  expect(turns()).toHaveLength(4);
});
