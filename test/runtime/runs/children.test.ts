import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { answerOpen, mark, openDecision } from '../../support/steps.ts';

const family = (child, call = {}, rest = {}) =>
  workflow(
    { steps: [{ id: 'call', workflow: 'child', ...call }, mark('after')], ...rest },
    { 'workflows/child/workflow.yaml': child },
  );

test("a child's waiting is its parent's, and its outputs are the step's json", async () => {
  const p = family(
    { inputs: { n: { type: 'number' } }, steps: [{ checkpoint: 'Go on?' }], outputs: { twice: 'inputs.n * 2' } },
    { inputs: { n: '${{ 20 + 1 }}' } },
    { outputs: { result: 'steps.call.json.twice' } },
  );

  const { code, json: run } = await p.cli('run', 'main', '--json');
  expect(code).toBe(3);
  expect(run).toMatchObject({ status: 'waiting', decisions: [{ workflow: 'child', run: run.steps[0].child }] });

  await answerOpen(p, 'approve');
  expect(await p.json('show', run.id)).toMatchObject({ status: 'succeeded', outputs: { result: 42 } });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('a child that is rejected or cancelled stops its parent, and retry takes the same child up again', async () => {
  const p = family({ steps: [mark('before'), { checkpoint: 'Go on?' }] });
  const { id, steps } = await p.json('run', 'main');

  expect(await answerOpen(p, 'reject')).toMatchObject({ run_status: 'stopped' });
  expect(await p.json('retry', id)).toMatchObject({ status: 'waiting' });
  expect(await openDecision(p)).toMatchObject({ run: steps[0].child });
  expect(await p.json('cancel', steps[0].child)).toMatchObject({ status: 'cancelled' });

  expect(await p.json('show', id)).toMatchObject({ status: 'stopped', error: expect.stringContaining('cancelled') });
  expect([p.marks(), p.marks('marks', 'child')]).toEqual([[], ['before']]);
});

test("a child's failure fails its parent, whose retry gives the child its new code", async () => {
  const p = family({ steps: [mark('before'), mark('work', 'bash work.sh')] });
  p.write({ 'workflows/child/work.sh': 'echo no such table >&2; exit 1' });
  const failed = await p.json('run', 'main');
  expect(failed).toMatchObject({ status: 'failed', error: expect.stringContaining('no such table') });
  expect(await p.cli('retry', failed.steps[0].child)).toMatchObject({
    code: 5,
    stderr: expect.stringContaining(failed.id),
  });
  expect(await p.json('retry', failed.id)).toMatchObject({ status: 'failed' });

  p.write({ 'workflows/child/work.sh': 'true' });

  expect(await p.json('retry', failed.id)).toMatchObject({ status: 'succeeded', decisions: [] });
  expect(p.marks('marks', 'child')).toEqual(['before', 'work', 'work', 'work']);
  expect(await p.json('runs', 'child')).toHaveLength(1);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('an input of the wrong type fails the step before the child exists', async () => {
  const p = family({ inputs: { n: { type: 'number' } }, steps: [mark('work')] }, { inputs: { n: '${{ "ten" }}' } });

  expect(await p.json('run', 'main')).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('"n" has the type number'),
  });
  expect(await p.json('runs', 'child')).toEqual([]);
});

test('when one parallel child fails, the question of another is withdrawn', async () => {
  const p = workflow(
    {
      steps: [{ for_each: [false, true], parallel: 2, steps: [{ workflow: 'child', inputs: { bad: '${{ item }}' } }] }],
    },
    {
      'workflows/child/workflow.yaml': {
        inputs: { bad: { type: 'boolean' } },
        steps: [{ when: 'inputs.bad', run: 'exit 1' }, { checkpoint: 'Go on?' }],
      },
    },
  );

  expect(await p.json('run', 'main')).toMatchObject({ status: 'failed', decisions: [{ status: 'withdrawn' }] });
  expect((await p.json('runs', 'child')).map(({ status }) => status).sort()).toEqual(['cancelled', 'failed']);
});

test('an answer nine children down reaches the top, and a workflow that runs itself without end fails', async () => {
  const p = workflow({
    inputs: { left: { type: 'number' } },
    steps: [
      { when: 'inputs.left != 0', workflow: 'main', inputs: { left: '${{ inputs.left - 1 }}' } },
      { when: 'inputs.left == 0', checkpoint: 'Go on?' },
    ],
  });
  await p.cli('run', 'main', '-i', 'left=9');
  expect(await answerOpen(p, 'approve')).toMatchObject({ run_status: 'succeeded' });

  const endless = await p.json('run', 'main', '-i', 'left=-1');

  expect(endless).toMatchObject({ status: 'failed', error: expect.stringContaining('10 deep') });
  expect(await p.json('runs', '--status', 'failed')).toHaveLength(11);
});

test('many children run side by side without a warning', async () => {
  const p = workflow(
    { steps: [{ for_each: [...Array(12).keys()], parallel: 12, steps: [{ workflow: 'child' }] }] },
    {
      'countersign.yaml': { sandbox: 'off' },
      'workflows/child/workflow.yaml': {
        steps: [mark('begun', 'until (($(wc -l < "$STATE_DIR/marks") == 12)); do sleep 0.2; done')],
      },
    },
  );
  expect(await p.cli('run', 'main')).toMatchObject({ code: 0, stderr: '' });
});
