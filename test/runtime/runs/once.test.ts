import { expect, test } from 'vitest';
import { type TestProject, workflow } from '../../support/project.ts';
import { mark } from '../../support/steps.ts';
import { HOLD, letGo, onlyRun, untilMarked } from './steps.ts';

const open = (run) => run.decisions.find(({ status }) => status === 'open');

/** Answers the run's open decision as a person would, and gives the run's status after it. */
async function answer(p: TestProject, run, option: string) {
  await p.cli('show', open(run).id);
  return (await p.json('answer', open(run).id, option)).run_status;
}

test('a once step that was killed is not repeated, however often the run is resumed, until a person says so', async () => {
  const p = workflow({ steps: [mark('send', HOLD, { once: true }), mark('after')] });
  const runner = p.start('run', 'main');
  await untilMarked(p, 'send');
  await runner.kill();
  const { id } = await onlyRun(p);

  await p.cli('resume', id);
  letGo(p);
  const { code, json: run } = await p.cli('resume', id, '--json');

  expect(code).toBe(3);
  expect(run.decisions).toMatchObject([
    { kind: 'once', step: 'send', deadline: null, options: [{ id: 'rerun' }, { id: 'done' }, { id: 'stop' }] },
  ]);
  expect(p.marks()).toEqual(['send']);
  expect(await answer(p, run, 'rerun')).toBe('succeeded');
  expect(p.marks()).toEqual(['send', 'send', 'after']);
});

test('a once step that timed out asks before its retry, and "done" goes on without it', async () => {
  const send = { id: 'send', run: HOLD, once: true, timeout: '200ms', retry: 3 };
  const p = workflow({ steps: [send, mark('after')] });

  const run = await p.json('run', 'main');

  expect(open(run).message).toContain('timed out');
  expect(await answer(p, run, 'done')).toBe('succeeded');
  expect((await onlyRun(p)).steps[0]).toMatchObject({ status: 'succeeded', attempts: 1 });
  expect(p.marks()).toEqual(['after']);
});

test('retrying a run asks before its failed once step, and each "rerun" allows one start', async () => {
  const p = workflow({ steps: [mark('send', 'exit 1', { once: true })] });
  const { id } = await p.json('run', 'main');

  expect(await answer(p, await p.json('retry', id), 'rerun')).toBe('failed');
  expect(await answer(p, await p.json('retry', id), 'stop')).toBe('stopped');
  expect(p.marks()).toEqual(['send', 'send']);
});

test('a goto back to a once step asks, and "done" keeps its output; each loop item may start it once', async () => {
  const p = workflow({
    vars: { passes: 0 },
    steps: [
      { for_each: [1, 2], steps: [mark('item', 'true', { once: true })] },
      mark('send', 'echo receipt', { once: true }),
      { set: { passes: 'vars.passes + 1' } },
      { goto: 'send', when: 'vars.passes < 2' },
      { run: 'echo "$SEEN" >> "$STATE_DIR/marks"', env: { SEEN: '${{ steps.send.text }}' } },
    ],
  });

  expect(await answer(p, await p.json('run', 'main'), 'done')).toBe('succeeded');
  expect(p.marks()).toEqual(['item', 'item', 'send', 'receipt']);
});

test('once follows an item by its value when its loop is listed again, and the question names the item', async () => {
  const send = { id: 'send', once: true, run: 'echo "$TO" | tee -a "$STATE_DIR/marks"', env: { TO: '${{ item }}' } };
  const check = { run: '[ "$SENT" = "$TO" ]', env: { TO: '${{ item }}', SENT: '${{ steps.send.text.trim() }}' } };
  const each = { for_each: "index == 0 ? ['north'] : ['south', 'north']", steps: [send, check] };
  const p = workflow({ steps: [{ until: 'index >= 1', steps: [each] }] });

  const run = await p.json('run', 'main');

  expect(p.marks()).toEqual(['north', 'south']);
  expect(open(run)).toMatchObject({ kind: 'once', item: '"north"' });
  expect((await p.cli('inbox')).stdout).toContain('"north"');
  expect((await p.cli('show', open(run).id)).stdout).toContain('"north"');
  expect(await answer(p, run, 'done')).toBe('succeeded');
  expect(p.marks()).toEqual(['north', 'south']);
});
