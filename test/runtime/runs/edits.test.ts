import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { answerOpen, mark, openDecision } from '../../support/steps.ts';

const gate = { id: 'gate', checkpoint: 'Go on?' };

test('a waiting run keeps the YAML and the prompts that it started with, and those of its children', async () => {
  const p = workflow(
    { steps: [gate, mark('first'), { id: 'turn', prompt_file: 'prompt.md' }, { workflow: 'child' }] },
    {
      'countersign.yaml': { agents: { default: { command: 'head -1' } } },
      'workflows/main/prompt.md': 'The first prompt\n',
      'workflows/child/workflow.yaml': { steps: [mark('first')] },
    },
  );
  const [edited, deleted] = [await p.json('run', 'main'), await p.json('run', 'main')];

  p.write({
    'workflows/main/workflow.yaml': 'steps: [this is not: even valid',
    'workflows/main/prompt.md': 'The second prompt\n',
    'workflows/child/workflow.yaml': { steps: [mark('second')] },
  });
  expect(await answerOpen(p, 'approve', edited.id)).toMatchObject({ run_status: 'succeeded' });
  for (const file of ['main/workflow.yaml', 'main/prompt.md', 'child/workflow.yaml']) rmSync(p.path('workflows', file));
  expect(await answerOpen(p, 'approve', deleted.id)).toMatchObject({ run_status: 'succeeded' });

  expect([p.marks(), p.marks('marks', 'child')]).toEqual([
    ['first', 'first'],
    ['first', 'first'],
  ]);
  expect((await p.cli('logs', deleted.id, 'turn', '--raw')).stdout).toBe('The first prompt\n');
});

test('changed code is asked about before its step, and again if it changes once more', async () => {
  const script = (word) => ({ 'workflows/main/work.sh': `echo ${word} >> "$STATE_DIR/marks"` });
  const p = workflow({ steps: [gate, { id: 'work', run: 'bash work.sh' }] }, script('one'));
  const { id } = await p.json('run', 'main');

  p.write(script('two'));
  await answerOpen(p, 'approve');
  expect(await openDecision(p)).toMatchObject({
    kind: 'code',
    step: 'work',
    message: expect.stringContaining('work.sh'),
    options: [{ id: 'continue' }, { id: 'stop' }],
  });
  p.write(script('three'));
  expect(await answerOpen(p, 'continue')).toMatchObject({ run_status: 'waiting' });
  expect(p.marks()).toEqual([]);

  await answerOpen(p, 'continue');
  expect(await p.json('show', id)).toMatchObject({ status: 'succeeded' });
  expect(p.marks()).toEqual(['three']);
});

test('a change to data asks nothing, and declared code that is gone can stop the run', async () => {
  const p = workflow(
    { steps: [gate, { id: 'read', run: 'cat data.csv >> "$STATE_DIR/marks"' }, { ...mark('work'), code: ['lib'] }] },
    { 'workflows/main/data.csv': 'old\n', 'workflows/main/lib/helper.py': 'pass\n' },
  );
  await p.cli('run', 'main');

  p.write({ 'workflows/main/data.csv': 'new\n' });
  rmSync(p.path('workflows/main/lib/helper.py'));
  await answerOpen(p, 'approve');

  expect(await openDecision(p)).toMatchObject({ step: 'work', message: expect.stringContaining('lib/helper.py') });
  expect(await answerOpen(p, 'stop')).toMatchObject({ run_status: 'stopped' });
  expect(p.marks()).toEqual(['new']);
});

test('a slip in the settings cuts short no run that is at work', async () => {
  const slip = { run: 'echo "sandbux: off" >> ../../countersign.yaml', sandbox: false };
  const p = workflow({ steps: [slip, { run: 'true' }] }, { 'countersign.yaml': 'sandbox: auto\n' });

  expect(await p.json('run', 'main')).toMatchObject({ status: 'succeeded' });
  expect((await p.cli('run', 'main')).code).toBe(2);
});
