import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { answerOpen, mark } from '../../support/steps.ts';

test('retry goes on from the failed step, with new code and the old YAML', async () => {
  const p = workflow(
    { steps: [mark('before'), { ...mark('work', 'bash work.sh'), retry: 2 }, mark('after')], finally: [mark('tidy')] },
    { 'workflows/main/work.sh': 'exit 7' },
  );
  const { id } = await p.json('run', 'main');
  p.write({ 'workflows/main/work.sh': 'true', 'workflows/main/workflow.yaml': { steps: [mark('edited')] } });

  const { code, json: run, stderr } = await p.cli('retry', id, '--json');

  expect(code).toBe(0);
  expect(stderr).toContain('keeps the YAML it started with');
  expect(p.marks()).toEqual(['before', 'work', 'work', 'tidy', 'work', 'after', 'tidy']);
  expect(run).toMatchObject({ id, error: null, decisions: [] });
  expect(run.steps[1].history.map(({ exit_code }) => exit_code)).toEqual([7, 7, 0]);
  expect(await p.cli('retry', id)).toMatchObject({ code: 5, stderr: expect.stringContaining('nothing to retry') });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test('retry runs only the loop items that had not finished', async () => {
  const work = { run: 'echo "$N" >> "$STATE_DIR/marks"; [[ $N != 2 || -e fixed ]]', env: { N: '${{ item }}' } };
  const p = workflow({ steps: [{ for_each: [1, 2, 3], steps: [work] }] });
  const { id } = await p.json('run', 'main');

  p.write({ 'workflows/main/fixed': '' });

  expect(await p.json('retry', id)).toMatchObject({ status: 'succeeded' });
  expect(p.marks()).toEqual(['1', '2', '2', '3']);
});

test('when only a finally step failed, retry does not repeat the work or the steps before it', async () => {
  const p = workflow({ steps: [mark('work')], finally: [mark('tidy'), mark('report', 'test -e fixed')] });
  const failed = await p.json('run', 'main');
  expect(failed).toMatchObject({ status: 'failed', error: expect.stringContaining('report') });

  p.write({ 'workflows/main/fixed': '' });

  expect(await p.json('retry', failed.id)).toMatchObject({ status: 'succeeded' });
  expect(p.marks()).toEqual(['work', 'tidy', 'report', 'report']);
});

test('retry asks a rejected gate again, and is refused while the run waits', async () => {
  const p = workflow({ steps: [{ id: 'gate', checkpoint: 'Go on?' }, mark('work')] });
  const { id } = await p.json('run', 'main');
  expect((await p.cli('retry', id)).code).toBe(5);
  await answerOpen(p, 'reject');

  const { code, json: run } = await p.cli('retry', id, '--json');

  expect(code).toBe(3);
  expect(run.decisions.map(({ status }) => status)).toEqual(['decided', 'open']);
  expect(p.marks()).toEqual([]);
});

test('retry gives a loop that ran out its passes again, and the summary points at the step that failed first', async () => {
  const poll = { id: 'poll', run: 'echo poll >> "$STATE_DIR/marks"; test -f ready', on_error: 'continue' };
  const p = workflow({
    steps: [
      { until: "steps.poll.status == 'succeeded'", max_iterations: 2, steps: [poll] },
      { id: 'use', run: 'false' },
    ],
    finally: [{ id: 'tidy', run: 'false' }],
  });
  const { id } = await p.json('run', 'main');
  p.write({ 'workflows/main/ready': '' });

  const { stdout } = await p.cli('retry', id);

  expect(p.marks()).toEqual(['poll', 'poll', 'poll']);
  expect(stdout).toContain(`logs ${id} use`);
});
