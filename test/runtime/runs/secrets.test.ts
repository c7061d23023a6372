import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';

const SECRET = 'hunter2-Zq81xKp0';

test('a secret that a step prints, in pieces or encoded, is in no log, event or page', async () => {
  const leaking = (id, run, more = {}) => ({ id, run, secrets: ['TOKEN'], on_error: 'continue', ...more });
  const p = workflow(
    {
      steps: [
        leaking('pieces', 'for ((i = 0; i < ${#TOKEN}; i++)); do printf %s "${TOKEN:i:1}"; sleep 0.01; done'),
        leaking('header', 'for user in a ab abc; do printf %s "$user:$TOKEN" | base64; done'),
        leaking('file', 'echo "CONCERNS: $TOKEN"; echo "key=$TOKEN" | tee "$RUN_WORKSPACE/key" > "$STEP_OUTPUT_DIR/a"'),
        leaking('name', 'echo page > "$STEP_OUTPUT_DIR/index?key=$TOKEN"'),
        leaking('crash', 'echo "denied for $TOKEN" >&2; exit 1'),
        leaking('unfit', 'echo "{$TOKEN" > "$STEP_OUTPUT_DIR/a.json"', {
          expect: { files: { 'a.json': { schema: { type: 'object' } } } },
        }),
        { id: 'stranger', run: 'echo "[${TOKEN-unset}]"; cat "$RUN_WORKSPACE/key"' },
        { set: { copy: "steps.file.files['a']" } },
        { checkpoint: 'Send ${{ vars.copy }}?', reviews: ['file', 'name', { file: '${{ run.workspace }}/key' }] },
      ],
    },
    { '.env': `TOKEN=${SECRET}` },
  );

  const ran = await p.cli('run', 'main');
  const [run] = await p.json('runs');
  const pages = await Promise.all([p.cli('logs', run.id), p.cli('show', run.id), p.cli('show', run.decisions[0].id)]);

  expect(ran.code).toBe(3);
  expect(pages[0].stdout).toContain('[unset]\nkey=***');
  expect(pages[2].stdout).toContain('Send key=***');
  expect(run.steps[3].error).toMatch(/secret.*index\?key=\*\*\*/);
  const stored = readdirSync(p.path('.countersign'), { recursive: true })
    .filter((name) => !/\/(out|workspace)\//.test(name) && statSync(p.path('.countersign', name)).isFile())
    .map((name) => readFileSync(p.path('.countersign', name), 'latin1'));
  const everything = [
    JSON.stringify(run),
    ...[ran, ...pages].flatMap(({ stdout, stderr }) => [stdout, stderr]),
    ...stored,
  ];
  const encoded = ['a', 'ab', 'abc'].map((user) => btoa(`${user}:${SECRET}`).slice(8, -4));
  for (const spelling of [SECRET.slice(0, 7), ...encoded])
    expect(everything.some((text) => text.includes(spelling))).toBe(false);
  // The next step still gets the file as it was written.
  expect(readFileSync(`${run.steps[2].dir}/a`, 'utf8')).toBe(`key=${SECRET}\n`);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});

test("a replaced secret, one that is no longer exported and a URL's password stay masked, and steps still get them", async () => {
  const [exported, inUrl] = ['exported-Lm42pQ7', 'inurl-Vb73nXc1'];
  const save = `echo "$TOKEN $EXPORTED $ROLE" | tee -a "$STATE_DIR/saved"; printf %s%s 'https://bot:inurl-' 'Vb73nXc1@git.example/a'`;
  const p = workflow(
    {
      steps: [
        { id: 'save', run: save, secrets: ['TOKEN', 'EXPORTED', 'ROLE'] },
        { checkpoint: 'Go on?' },
        { set: { copy: 'steps.save.text' } },
        { id: 'print', run: 'cat "$STATE_DIR/saved"; tee "$STATE_DIR/got"', stdin: '${{ vars.copy }}' },
        { id: 'count', run: 'echo "$CARD"', secrets: ['CARD'], metrics: { card: { value: 'self.json' } } },
      ],
    },
    { '.env': `TOKEN=${SECRET}\nROLE=admin\nCARD=40128888` },
  );
  p.env.EXPORTED = exported;
  const { id, decisions } = await p.json('run', 'main');
  delete p.env.EXPORTED;
  p.write({ '.env': 'TOKEN=new-Tt55yHk2\nROLE=other\nCARD=40128888' });

  await p.cli('show', decisions[0].id);
  await p.cli('approve', decisions[0].id);

  const [logs, run] = [await p.cli('logs', id, 'print'), await p.json('show', id)];
  expect(logs.stdout).toContain('*** *** admin\n*** *** admin\nhttps://bot:***@git.example/a');
  expect(p.read('.countersign/state/main/got')).toBe(`${SECRET} ${exported} admin\nhttps://bot:${inUrl}@git.example/a`);
  expect(run.steps.at(-1).error).toContain('The metric "card" has no value. It has a secret in it');
  const stored = readdirSync(p.path('.countersign'), { recursive: true })
    .filter((name) => !name.startsWith('state/') && statSync(p.path('.countersign', name)).isFile())
    .map((name) => readFileSync(p.path('.countersign', name), 'latin1'));
  expect([SECRET, exported, inUrl].filter((secret) => stored.some((text) => text.includes(secret)))).toEqual([]);
  expect(await p.json('audit')).toMatchObject({ ok: true });
});
