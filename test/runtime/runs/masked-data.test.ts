import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordAnswer } from '../../../src/app/decisions/answer.ts';
import { present } from '../../../src/app/decisions/present.ts';
import { openOutput } from '../../../src/app/evidence/evidence-files.ts';
import { audit } from '../../../src/app/upkeep/audit.ts';
import { runStream } from '../../../src/core/journal/streams.ts';
import { runInProcess } from '../../support/in-process.ts';
import { needs } from '../../support/needs.ts';
import { workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { answerOpen } from '../../support/steps.ts';
import { until } from '../../support/wait.ts';
import { promptsOf, withAgent } from '../turns/support.ts';

const TOKEN = 'hunter2-Zq81xKp0';
const ENV = { '.env': `PIN=1234\nDB_USER=admin\nTOKEN=${TOKEN}\n` };
const ROW = `{"id":91234,"key":"${TOKEN}","role":"admin"}`;

const fetchRow = {
  id: 'fetch',
  secrets: ['PIN', 'DB_USER', 'TOKEN'],
  run: `printf '{"id":9%s,"key":"%s","role":"%s"}' "$PIN" "$TOKEN" "$DB_USER" | tee "$STEP_OUTPUT_DIR/row.json"`,
};
/** Adds a line to the marks, by standard input and by a variable. */
const mark = (value: string, more = {}) => ({
  run: 'got=$(cat); [ "$got" = "$VALUE" ]; echo "$got" >> "$STATE_DIR/marks"',
  stdin: `\${{ ${value} }}`,
  env: { VALUE: `\${{ ${value} }}` },
  ...more,
});

function start(p) {
  p.completeSettings();
  return runInProcess(p);
}

/** All that is stored, but for what steps wrote themselves. */
function stored(p) {
  return readdirSync(p.path('.countersign'), { recursive: true })
    .filter((name) => !/(^|\/)(out|workspace|state)\//.test(name) && statSync(p.path('.countersign', name)).isFile())
    .map((name) => readFileSync(p.path('.countersign', name), 'latin1'))
    .join('\n');
}

test('values that have a secret in them reach every later step unchanged, also once the run is taken up again', async () => {
  const p = workflow(
    {
      inputs: { given: { default: 'id 91234' } },
      vars: { early: '${{ inputs.given }}' },
      steps: [
        {
          ...fetchRow,
          sets: { key: 'key' },
          metrics: { id: { value: 'self.json.id' } },
          expect: { json: { properties: { id: { const: 91234 } } }, checks: ['self.json.role.size() == 5'] },
        },
        { set: { row: 'steps.fetch.json' } },
        { id: 'child', workflow: 'echo', inputs: { row: '${{ vars.row }}' } },
        {
          for_each: "[steps.fetch.files['row.json']]",
          steps: [{ checkpoint: 'Go on?' }, mark('item')],
        },
        mark('steps.fetch.text', { when: 'vars.row.id == 91230 + 4' }),
        mark('vars.row'),
        mark('steps.child.json.back'),
        mark("vars.key + ' ' + vars.early"),
      ],
      outputs: { row: 'vars.row' },
    },
    {
      ...ENV,
      'workflows/echo/workflow.yaml': {
        inputs: { row: { type: 'object' } },
        steps: [mark('inputs.row')],
        outputs: { back: 'inputs.row' },
      },
    },
  );

  const run = await start(p);
  const view = await run.answer('approve');

  expect(view).toMatchObject({ status: 'succeeded', outputs: { row: { id: '9***', key: '***', role: '***' } } });
  expect(view.steps[0]).toMatchObject({ metrics: { id: 91234 }, concerns: [] });
  const compact = (lines: string[]) => lines.map((line) => line.replace(/(?<=[:,]) /g, ''));
  expect(compact(p.marks())).toEqual([ROW, ROW, ROW, ROW, `${TOKEN} id 91234`]);
  expect(compact(p.marks('marks', 'echo'))).toEqual([ROW]);
  const events = await Promise.all([run.id, view.steps[2].child].map((id) => run.app.store.events(runStream(id))));
  for (const text of [JSON.stringify([events, view]), stored(p)]) expect(text).not.toMatch(/hunter2|"admin/);
  expect(await audit(run.app)).toMatchObject({ ok: true });
});

test('a reviewer is told what is masked, and the answer is bound to the real bytes', async () => {
  const p = workflow(
    {
      steps: [
        fetchRow,
        { id: 'clean', run: 'echo nothing here' },
        { id: 'copy', set: { row: 'steps.fetch.json' } },
        { secrets: ['TOKEN'], run: 'echo "$TOKEN" > "$STATE_DIR/$TOKEN"' },
        {
          checkpoint: 'Send ${{ vars.row.role }}?',
          reviews: ['fetch', 'clean', 'copy', { file: '../../.countersign/state/main/${{ vars.row.key }}' }],
        },
        mark('steps.fetch.text'),
      ],
    },
    ENV,
  );
  const run = await start(p);
  const [{ id, masking_note }] = await run.open();

  const shown = await present(run.app, id);
  const page = (await p.cli('show', id)).stdout;

  expect(shown).toMatchObject({ message: 'Send ***?', masked: true, changed: null, masking_note });
  expect(masking_note).toMatch(/the question, "fetch", "copy", ".*\*\*\*"/);
  expect(shown.content.map(({ files }) => files.map(({ masked }) => masked))).toEqual([
    [true, true],
    [false],
    [true],
    [true],
  ]);
  expect(page).toContain(masking_note);
  expect(page).toMatch(/row\.json \(.*, masked\)/);
  expect(stored(p) + page).not.toContain(TOKEN);
  expect(await openOutput(run.app, { run: run.id, step: 'fetch' }, 'row.json')).toMatchObject({ masked: true });

  // Another secret in the file looks the same once it is masked.
  p.write({ [`.countersign/state/main/${TOKEN}`]: '1234\n' });
  expect((await present(run.app, id)).changed).toBe('The file .countersign/state/main/*** changed');
  expect(await run.answer('approve')).toMatchObject({ status: 'succeeded' });
  expect(p.marks()).toEqual([ROW]);
});

test("a secret in an answer's note is masked in the journal, and reaches the next step", async () => {
  const p = workflow(
    { steps: [{ id: 'ask', checkpoint: 'Which key?' }, mark('steps.ask.note', { secrets: ['TOKEN'] })] },
    ENV,
  );
  const run = await start(p);
  const [{ id }] = await run.open();
  const person = { kind: 'person', name: 'tester', channel: 'tty' } as const;

  await present(run.app, id, person);
  await recordAnswer(run.app, id, { option: 'approve', note: `Use ${TOKEN}` }, person);
  await run.advance();

  expect(p.marks()).toEqual([`Use ${TOKEN}`]);
  expect((await run.view()).decisions).toMatchObject([{ note: 'Use ***' }]);
});

test('a change to what masking took out voids a question, and audit finds it', async () => {
  const steps = [fetchRow, { set: { row: 'steps.fetch.json' } }, { checkpoint: 'Send?', reviews: ['fetch'] }];
  const run = await start(workflow({ steps }, ENV));
  const [{ id }] = await run.open();
  const cuts = `${(await run.view()).steps[0].dir}/../stdout.enc`;

  chmodSync(cuts, 0o644);
  writeFileSync(cuts, 'other');
  rmSync(run.app.evidence.path(run.id, 'originals'), { recursive: true });

  expect((await present(run.app, id)).changed).toBe('The output of "fetch" changed');
  expect((await audit(run.app)).damage.map(({ place }) => place).sort()).toEqual([
    expect.stringMatching(/originals\/.*\.enc$/),
    expect.stringMatching(/stdout\.enc$/),
  ]);
});

test('Pulse reads the real output, so a mask that breaks its JSON is no drift', async () => {
  const p = workflow({ steps: [fetchRow] }, ENV);

  const { steps } = await (await start(p)).view();

  const { sources } = JSON.parse(readFileSync(`${steps[0].dir}/../profile.json`, 'utf8'));
  const id = expect.objectContaining({ name: 'id', types: { number: 1 }, only: '9***' });
  expect(sources).toMatchObject(Array(2).fill({ profile: { format: 'json', fields: expect.arrayContaining([id]) } }));
});

test('what a killed step had printed is still whole after a backup, a takeover and a retry', async () => {
  const steps = [
    { ...fetchRow, run: `${fetchRow.run}; sleep 600`, once: true },
    { set: { row: 'steps.fetch.text' } },
    { run: 'test -e go' },
    mark('vars.row'),
  ];
  const [original, copy] = [workflow({ steps }, ENV), workflow({ steps }, ENV)];
  const running = original.start('run', 'main');
  const { id } = await until(async () => (await original.json('runs'))[0]);
  const log = `.countersign/runs/${id}/steps/fetch.1-attempt-1/stdout.log`;
  await until(() => original.exists(log) && original.read(log).includes('"role":"***"}'));
  await running.kill();
  await original.cli('resume', id);
  await answerOpen(original, 'done');

  await copy.cli('restore', (await original.json('backup')).path);
  copy.write({ 'workflows/main/go': '' });

  expect(await copy.json('retry', id)).toMatchObject({ status: 'succeeded' });
  expect(copy.marks()).toEqual([ROW]);
});

test("an agent's reply and set_output go on unchanged, and it can read no original of another step", async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const script = `
    echo "found $(grep -rlas "hunter""2-Zq81" "$RUN_WORKSPACE/../.." | wc -l)" >&2
    call set_output '{"value": {"id": 91234, "role": "admin"}}' > /dev/null
    printf 'admin 91234'`;
  const steps = [
    fetchRow,
    { set: { row: 'steps.fetch.json' } },
    { run: 'cat', stdin: '${{ vars.row }}' },
    { id: 'work', prompt: 'Look at ${{ steps.fetch.text }} in ${{ steps.fetch.dir }}' },
    mark("steps.work.text + ' ' + steps.work.json.role + ' ' + string(steps.work.json.id)"),
  ];
  const p = withAgent(script, { steps }, { files: ENV });

  const run = await start(p);
  const work = (await run.view()).steps[3];

  expect(p.marks()).toEqual(['admin 91234 admin 91234']);
  expect(readFileSync(`${work.dir}/../stderr.log`, 'utf8')).toBe('found 0\n');
  expect(promptsOf(work)[0]).toMatch(/Look at \{"id":9\*\*\*,"key":"\*\*\*".*a secret was masked/s);
  expect(JSON.stringify(await run.app.store.events(runStream(run.id)))).not.toMatch(/hunter2|admin|:91234/);
});
