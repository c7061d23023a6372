import { expect, test } from 'vitest';
import { Masker } from '../../../src/core/masking/mask.ts';
import { restoreLines } from '../../../src/core/masking/restore-lines.ts';
import { sha256, subjectsOf } from '../../features/receipts/support.ts';
import { needs } from '../../support/needs.ts';
import { type TestProject, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { openDecision } from '../../support/steps.ts';

const SECRET = 'a-long-secret-value';
const ENV = { '.env': `KEY=${SECRET}\n` };

/** Approves the open decision with a text of one's own. */
async function correct(p: TestProject, text: string) {
  const { id } = await p.json('show', (await openDecision(p)).id);
  return p.write({ mine: text }).json('approve', id, '--corrected', 'mine');
}

test("a correction is held to its step's expect, and its metrics are measured again", async () => {
  const expectations = { json: { type: 'array' }, checks: ['size(self.json) < 3'] };
  const p = workflow({
    steps: [
      { id: 'draft', run: 'echo "[1]"', expect: expectations, metrics: { rows: { value: 'size(self.json)' } } },
      { checkpoint: 'Use it?', reviews: ['draft'], editable: 'draft' },
      { run: 'cat > "$STATE_DIR/marks"', stdin: '${{ steps.draft.metrics.rows }}' },
    ],
  });
  await p.cli('run', 'main');

  expect((await correct(p, '[1,')).error).toMatchObject({
    code: 'bad_correction',
    message: expect.stringContaining('not JSON'),
  });
  expect((await correct(p, '[1, 2, 3]')).error.message).toContain('size(self.json) < 3');
  expect((await correct(p, '[1, 2]')).run_status).toBe('succeeded');
  expect(p.marks()).toEqual(['2']);
});

test('a corrected output keeps its secrets for scripts, and shows them to no person or agent', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const write = 'printf "Helo\\nkey $KEY\\n" | tee "$STEP_OUTPUT_DIR/post"';
  const p = workflow(
    {
      steps: [
        { id: 'draft', run: write, secrets: ['KEY'] },
        { checkpoint: 'Text?', reviews: ['draft'], editable: 'draft' },
        { id: 'again', run: write, secrets: ['KEY'] },
        { checkpoint: 'File?', reviews: ['again'], editable: 'again/post' },
        {
          run: 'cat > "$STATE_DIR/marks"',
          stdin: '${{ steps.draft.text }}${{ steps.again.files.post }}${{ steps.again.text }}',
        },
        { id: 'look', prompt: 'Look.' },
      ],
    },
    {
      ...ENV,
      'countersign.yaml': {
        agents: { default: { command: 'grep -rh ^key "$RUN_WORKSPACE/../steps" | tr a-z A-Z | rev' } },
      },
    },
  );
  const { id } = await p.json('run', 'main');

  expect((await correct(p, 'Hello\nhttps://example.net/?***\n')).error.code).toBe('bad_correction');
  const shown = [await correct(p, 'Hello\nkey ***\n'), await correct(p, 'key ***\nHi\n')];
  for (const answered of [...shown]) shown.push(await p.json('show', answered.id));

  expect(JSON.stringify(shown)).not.toContain(SECRET);
  expect(p.marks()).toEqual(['Hello', `key ${SECRET}`, `key ${SECRET}`, 'Hi', 'Helo', `key ${SECRET}`]);
  const [{ stdout }] = await p.json('logs', id, 'look');
  expect(new Set(stdout.trim().split('\n'))).toEqual(new Set(['*** YEK']));
  expect(await subjectsOf(p, id)).toMatchObject({ 'draft#1/stdout': sha256(`Hello\nkey ${SECRET}\n`) });
  expect((await p.json('audit')).damage).toEqual([]);
});

test('a reviewed file is replaced by its correction, and both versions are kept', async () => {
  const gate = { id: 'review', checkpoint: 'Post it?', reviews: [{ file: 'post' }], editable: { file: 'post' } };
  const p = workflow(
    {
      steps: [{ run: 'printf "Helo\\n$KEY\\n" > post', secrets: ['KEY'] }, gate, { run: 'cp post "$STATE_DIR/marks"' }],
      outcomes: [{ text: 'Approved', consent: 'review' }],
    },
    ENV,
  );
  const run = await p.json('run', 'main');

  const { id, run_status } = await correct(p, 'Hello\n***\n');

  expect([run_status, ...p.marks()]).toEqual(['succeeded', 'Hello', SECRET]);
  expect((await p.json('show', id)).draft).toMatchObject({ original: 'Helo\n***\n', corrected: 'Hello\n***\n' });
  expect(await subjectsOf(p, run.id)).toEqual({ 'workflows/main/post': sha256(`Hello\n${SECRET}\n`) });
  expect((await p.json('audit')).damage).toEqual([]);
});

test.for([
  ['b ***\nnew\na ***\na ***', 'b first-secret\nnew\na first-secret\na second-secret'],
  ['a gone\n***bold***', 'a gone\n***bold***'],
  ['a ***', undefined],
  ['b ***\nb ***', undefined],
  ['c ***\n***bold***', undefined],
])('a secret returns only to its own line: %j', ([edited, restored]) => {
  const real = 'a first-secret\na second-secret\nb first-secret\n***bold***';
  expect(restoreLines(edited, real, new Masker(['first-secret', 'second-secret']))).toBe(restored);
});
