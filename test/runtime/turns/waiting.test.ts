import { expect, test } from 'vitest';
import { sqliteTest } from '../../support/stores.ts';
import { until } from '../../support/wait.ts';
import { turn, withAgent } from './support.ts';

const HOUR = 3_600_000;
const lines = (p, name: string) => (p.exists('shared', name) ? p.read('shared', name).trim().split('\n') : []);

sqliteTest(
  'thirty runs that meet a usage limit queue, park until it resets, and spend no timeout or retry',
  async () => {
    const script = `echo x >> "$SHARED/turns"
[ -e "$SHARED/reset" ] || { echo 'Usage limit reached. Try again in 5h.' >&2; exit 1; }`;
    const items = Array.from({ length: 30 }, (_, index) => index);
    const p = withAgent(
      script,
      { steps: [{ for_each: items, parallel: 30, steps: [{ workflow: 'job' }] }] },
      {
        agent: { concurrency: 2 },
        files: { 'workflows/job/workflow.yaml': { steps: [turn('work', { timeout: '1m' })] } },
      },
    ).setClock('2030-01-07T09:00:00Z');

    const parked = await p.cli('run', 'main', '--no-wait', '--json');
    const latecomer = await p.json('run', 'job', '--no-wait');
    const turnsAtFirst = lines(p, 'turns').length;

    expect(parked.code).toBe(3);
    expect(turnsAtFirst).toBeLessThanOrEqual(2);
    expect(latecomer.steps).toMatchObject([
      { status: 'waiting', attempts: 0, waiting_until: '2030-01-07T14:00:00.000Z' },
    ]);
    p.write({ 'shared/reset': '' }).advanceClock(5 * HOUR - 1000);
    expect(await p.json('resume', parked.json.id, '--no-wait')).toMatchObject({ status: 'waiting' });
    expect(await p.advanceClock(1000).json('resume', parked.json.id, '--no-wait')).toMatchObject({
      status: 'succeeded',
    });
    expect(lines(p, 'turns')).toHaveLength(turnsAtFirst + 30);
    expect(await p.json('audit')).toMatchObject({ ok: true });
  },
);

sqliteTest('a command agent reports a limit or a login by its exit code, its last line or its trace', async () => {
  const reset = '2030-01-07T11:00:00.000Z';
  const cases = {
    code: ['echo "Retry-After: 7200" >&2; exit 75', 'usage_limit', reset],
    stamp: [`echo "AI usage limit reached|${Date.parse(reset) / 1000}"; exit 1`, 'usage_limit', reset],
    time: [`echo "429 Too Many Requests, until ${reset}" >&2; exit 1`, 'usage_limit', reset],
    parts: ['echo "Rate limit reached. Try again in 1 hour and 59 minutes, 60s." >&2; exit 1', 'usage_limit', reset],
    logged: [`echo "2030-01-07T08:59:59Z usage limit reached until ${reset}" >&2; exit 1`, 'usage_limit', reset],
    vague: ['echo "Usage limit reached, resets in 2 months" >&2; exit 1', 'usage_limit', '2030-01-07T09:01:00.000Z'],
    trace: [
      `echo '{"type":"failure","cause":"usage_limit","message":"x","retryAfterMs":7200000}' >&4; exit 1`,
      'usage_limit',
      reset,
    ],
    quota: ['echo "429 RESOURCE_EXHAUSTED, retry in 120m" >&2; exit 1', 'usage_limit', reset],
    disk: ['echo "write: Disk quota exceeded" >&2; exit 1', null, null],
    key: ['echo "Error: Invalid API key" >&2; exit 1', 'bad_key', null],
    denied: ['exit 77', 'login', null],
    expired: ['echo "OAuth token has expired" >&2; exit 1', 'login', null],
    other: ['echo "no such file: rate-limit.md" >&2; exit 1', null, null],
    healthy: ['echo "Usage limit reached, says the log"', null, null],
  };
  const names = Object.keys(cases);
  const steps = names.map((agent) => ({ id: agent, agent, prompt: 'Go.', on_error: 'continue' }));
  const agents = Object.fromEntries(names.map((name) => [name, { command: cases[name][0] }]));
  const p = withAgent('', { steps: [{ parallel: names.length, steps }] }).write({ 'countersign.yaml': { agents } });

  const run = await p.setClock('2030-01-07T09:00:00Z').json('run', 'main', '--no-wait');

  const found = run.steps.slice(1).map(({ id, history, waiting_until }) => [id, history[0].cause, waiting_until]);
  expect(found).toEqual(names.map((name) => [name, ...cases[name].slice(1)]));
});

sqliteTest(
  'a limit with no reset time is waited out for a minute, then for twice as long each time, up to an hour',
  async () => {
    let now = Date.parse('2030-01-07T09:00:00Z');
    const p = withAgent('exit 75', { steps: [turn('work')] }).setClock(now);
    const minutes = [];

    for (let command = ['run', 'main']; minutes.length < 7; ) {
      const { id, steps } = await p.setClock(now).json(...command, '--no-wait');
      minutes.push((Date.parse(steps[0].waiting_until) - now) / 60_000);
      now = Date.parse(steps[0].waiting_until);
      command = ['resume', id];
    }

    expect(minutes).toEqual([1, 2, 4, 8, 16, 32, 60]);
  },
);

test('a reset time that proves too hopeful is not believed again and again', async () => {
  const p = withAgent('echo "Retry-After: 1"; exit 75', { steps: [turn('work')] }).setClock('2030-01-07T09:00:00Z');
  const { id } = await p.json('run', 'main', '--no-wait');

  const { steps } = await p.advanceClock(1000).json('resume', id, '--no-wait');

  expect(steps[0].waiting_until).toBe('2030-01-07T09:00:03.000Z');
});

test('a run that is retried does not wait for a limit that may no longer hold, and nor do later runs once it has not', async () => {
  const script = '[ -e "$SHARED/new-plan" ] || { echo "resets in 3d"; exit 75; }';
  const p = withAgent(script, { steps: [turn('work')] }).setClock();
  const { id } = await p.json('run', 'main', '--no-wait');
  await p.write({ 'shared/new-plan': '' }).advanceClock(HOUR).cli('cancel', id);

  expect(await p.json('retry', id, '--no-wait')).toMatchObject({ status: 'succeeded' });
  expect(await p.json('run', 'main', '--no-wait')).toMatchObject({ status: 'succeeded' });
});

test("an agent's concurrency holds across processes, and a killed one gives up its place", async () => {
  const script = `echo "$COUNTERSIGN_RUN" >> "$SHARED/turns"; until [ -e "$SHARED/end" ]; do sleep 0.05; done`;
  const p = withAgent(script, { steps: [turn('work')] }, { agent: { concurrency: 1 } });
  const holder = p.start('run', 'main');
  await until(() => lines(p, 'turns').length === 1);
  const [second, third] = [p.start('run', 'main'), p.start('run', 'main')];
  await until(() => [second, third].every(({ output }) => output.stdout.includes('queued for the agent')));
  expect(lines(p, 'turns')).toHaveLength(1);

  await holder.kill();

  await until(() => lines(p, 'turns').length === 2);
  p.write({ 'shared/end': '' });
  expect([(await second.done).code, (await third.done).code]).toEqual([0, 0]);
});

sqliteTest("an item that meets a usage limit holds up no other, and items share their run's budget", async () => {
  const script = `[ "$ITEM" != slow ] || [ -e "$SHARED/reset" ] || { echo 'Usage limit reached. Try again in 5h.' >&2; exit 1; }
echo '{"type":"usage","inputTokens":600,"outputTokens":0}' >&4`;
  const work = turn('work', { env: { ITEM: '${{ item }}' }, when: "item != 'no turn'" });
  const p = withAgent(script, {
    budget: { tokens: 1000 },
    steps: [{ for_each: ['first', 'slow', 'no turn', 'late'], independent: true, steps: [work] }],
  }).setClock();
  const statuses = ({ loops }) => loops[0].items.map(({ status }) => status);

  const parked = await p.json('run', 'main', '--no-wait');
  expect(statuses(parked)).toEqual(['succeeded', 'waiting', 'succeeded', 'waiting']);

  p.write({ 'shared/reset': '' }).advanceClock(5 * HOUR);
  const ended = await p.json('resume', parked.id, '--no-wait');
  expect(statuses(ended)).toEqual(['succeeded', 'failed', 'succeeded', 'failed']);
  expect(ended.loops[0].items[3].error).toContain('budget');
  expect((await p.json('retry', parked.id)).loops[0].items[1].status).toBe('succeeded');
});

sqliteTest('a usage limit that was met while the clock was a year ahead ends when that is corrected', async () => {
  const script = `[ -e "$SHARED/reset" ] || { echo 'Usage limit reached. Try again in 5h.' >&2; exit 1; }`;
  const p = withAgent(script, { steps: [turn('work')] }).setClock();
  const parked = await p.jumpClock(365 * 24 * HOUR).json('run', 'main', '--no-wait');
  expect(parked.status).toBe('waiting');

  p.write({ 'shared/reset': '' }).jumpClock(-365 * 24 * HOUR);

  expect((await p.json('resume', parked.id, '--no-wait')).status).toBe('succeeded');
});
