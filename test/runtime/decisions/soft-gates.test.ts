import { expect, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { readDecision } from '../../../src/runtime/decisions/record.ts';
import { workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { asked, decide, park } from './support.ts';

const YEAR = 365 * 86_400_000;

const soft = (option: string, after = '30s') => ({
  steps: [{ id: 'pause', checkpoint: 'Go on?', auto_advance: { option, after } }, mark('after')],
});

test('a soft gate is open until its full time has passed, then defaults once, with no process alive', async () => {
  const p = workflow(soft('approve')).setClock('2030-01-07T09:00:00Z');
  const parked = await p.cli('run', 'main', '--no-wait', '--json');
  expect(parked.code).toBe(3);

  p.advanceClock(29_999);
  expect(await p.json('inbox')).toMatchObject([{ status: 'open', deadline: '2030-01-07T09:00:30.000Z' }]);
  p.advanceClock(1);
  const [one, other] = await Promise.all([p.json('inbox', '--all'), p.json('inbox', '--all')]);

  expect(one).toEqual(other);
  expect(one).toMatchObject([
    { status: 'decided', option: 'approve', presented: false, decided_by: { kind: 'timer' } },
  ]);
  expect((await p.cli('resume', parked.json.id)).code).toBe(0);
  expect(p.marks()).toEqual(['after']);
  expect((await p.cli('show', parked.json.id)).stdout).toMatch(/"approve" by the timer.*\n.*never shown to a person/);
});

test('an answer after the deadline is refused, naming the timer, and the record says that the gate was seen', async () => {
  const p = workflow(soft('reject')).setClock();
  const { run, decision } = await park(p);
  await p.cli('show', decision);
  p.advanceClock(30_000);

  const late = await p.cli('approve', decision);

  expect(late.code).toBe(5);
  expect(late.stderr).toContain('already answered "reject" by the timer');
  expect(await p.json('resume', run)).toMatchObject({ status: 'stopped', decisions: [{ presented: true }] });
  expect(p.marks()).toEqual([]);
});

test('off a terminal a run waits out a soft gate, and an answer in time beats the timer', async () => {
  const p = workflow(soft('reject')).setClock();
  const unanswered = p.start('run', 'main');
  await asked(unanswered);
  p.advanceClock(29_000);
  const answered = p.start('run', 'main');
  const decision = await asked(answered);
  p.advanceClock(1000);

  expect((await unanswered.done).code).toBe(1);
  expect((await decide(p, decision, 'approve')).code).toBe(0);
  expect((await answered.done).code).toBe(0);
  expect(p.marks()).toEqual(['after']);
});

test('a gate defaults once, on time, though its runner was killed and another took over', async () => {
  const p = workflow(soft('approve')).setClock('2030-01-07T09:00:00Z');
  const first = p.start('run', 'main');
  await asked(first);
  await first.kill();
  p.advanceClock(29_000);
  const [{ run }] = await p.json('inbox');
  expect((await p.cli('resume', run, '--no-wait')).code).toBe(3);

  const second = p.start('resume', run, '--json');
  p.advanceClock(1000);

  expect((await second.done).json.decisions).toMatchObject([
    { decided_at: '2030-01-07T09:00:30.000Z', decided_by: { kind: 'timer' } },
  ]);
  expect(p.marks()).toEqual(['after']);
});

test('by the real clock too, the default never lands early', async () => {
  const { code, json } = await workflow(soft('approve', '1s')).cli('run', 'main', '--json');

  const [{ opened_at, decided_at }] = json.decisions;
  expect(code).toBe(0);
  expect(Date.parse(decided_at) - Date.parse(opened_at)).toBeGreaterThanOrEqual(1000);
});

test('after the clock jumps a year ahead, a gate that nobody has seen gets its full time again', async () => {
  const p = workflow(soft('approve', '10m')).setClock('2030-01-07T09:00:00Z');
  await park(p);

  p.advanceClock(240_000).jumpClock(YEAR);

  expect(await p.json('inbox')).toMatchObject([{ status: 'open', deadline: '2031-01-07T09:14:00.000Z' }]);
  p.advanceClock(600_000);
  expect(await p.json('inbox', '--all')).toMatchObject([{ decided_by: { kind: 'timer' } }]);
  expect((await p.json('audit')).ok).toBe(true);
});

test('a timer that starts when its gate is seen keeps what is left of it when the clock is set back', async () => {
  const settings = { notify: [{ command: 'false' }] };
  const p = workflow(soft('approve', '10m'), { 'countersign.yaml': settings }).setClock('2030-01-07T09:00:00Z');
  const { decision } = await park(p);
  p.jumpClock(YEAR);
  await p.cli('show', decision);

  p.advanceClock(240_000).jumpClock(-2 * YEAR);

  // Uptime is coarser than the clock, so a jump is measured only to within a second.
  const [{ deadline }] = await p.json('inbox');
  expect(Math.abs(Date.parse(deadline) - Date.parse('2029-01-07T09:10:00Z'))).toBeLessThan(2000);
});

test.for([false, true])(
  'a timer that starts while the clock is behind the journal is not cut short by a reboot (held: %s)',
  async (isHeld) => {
    const settings = isHeld ? { notify: [{ command: 'false' }] } : {};
    const p = workflow(soft('approve', '10m'), {
      'countersign.yaml': settings,
      'workflows/earlier/workflow.yaml': { steps: [{ set: { n: 1 } }] },
    }).setClock('2030-01-07T09:00:00Z');
    await p.cli('run', 'earlier');
    p.jumpClock(-YEAR);
    const { decision } = await park(p);
    await p.cli('show', decision);
    p.jumpClock(YEAR).advanceClock(120_000);

    const project = findProject(p.root);
    const afterReboot = async (time: string) => {
      const now = Date.parse(time);
      const clock = { now: () => now, uptime: () => ({ bootId: time, ms: 1000 }) };
      const app = await openApp(project, { environment: p.env, clock });
      return readDecision(app.store, decision).finally(() => app.close());
    };

    expect(await afterReboot('2030-01-07T09:02Z')).toMatchObject({
      status: 'open',
      deadline: Date.parse('2030-01-07T09:12Z'),
    });
    // By now the clock is right, so the time that the machine was off counts.
    expect(await afterReboot('2030-01-07T09:12Z')).toMatchObject({ status: 'decided' });
    expect((await p.json('audit')).ok).toBe(true);
  },
);

test("--hold makes a run's soft gates hard, its children's too", async () => {
  const p = workflow(
    { steps: [{ workflow: 'child' }] },
    { 'workflows/child/workflow.yaml': soft('approve') },
  ).setClock();
  const { code, json: run } = await p.cli('run', 'main', '--hold', '--json');
  p.advanceClock(86_400_000);

  expect(code).toBe(3);
  expect(await p.json('resume', run.id)).toMatchObject({
    status: 'waiting',
    decisions: [{ status: 'open', deadline: null, default: null }],
  });
});
