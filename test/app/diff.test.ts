import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textDiff } from '../../src/app/diff/text-diff.ts';
import { connect } from '../front/mcp/support.ts';
import { workflow } from '../support/project.ts';

const definition = (last: object[]) => ({
  inputs: { items: { type: 'array' } },
  steps: [
    { id: 'steady', run: 'cat', stdin: 'always' },
    { id: 'fetch', run: './fetch.sh', secrets: ['KEY'] },
    {
      id: 'each',
      for_each: 'inputs.items',
      steps: [{ id: 'call', workflow: 'child', inputs: { name: '${{ item }}' } }],
    },
    ...last,
  ],
});
const fetch = (rows: number) =>
  `#!/bin/sh\necho "key $KEY, ${rows}"\necho '{"key": "'$KEY'", "rows": ${rows}}' >"$STEP_OUTPUT_DIR/rows.json"`;

test('two runs are compared step by step, through loops and children, with secrets masked', async () => {
  const p = workflow(
    definition([
      { id: 'send', run: 'true' },
      { id: 'tidy', run: 'true' },
    ]),
    {
      'workflows/main/fetch.sh': fetch(3),
      'workflows/child/workflow.yaml': {
        inputs: { name: {} },
        steps: [{ id: 'greet', run: 'cat', stdin: '${{ inputs.name }}' }],
      },
      '.env': 'KEY=the-secret-key',
    },
  );
  const run = (items: string) => p.json('run', 'main', '-i', `items=${items}`);
  const [first, good] = [await run('["a","b"]'), await run('["a","b"]')];
  p.write({
    'workflows/main/fetch.sh': fetch(0),
    'workflows/main/workflow.yaml': definition([{ id: 'send', run: 'exit 4 # the-secret-key' }]),
  });
  const [, bad] = [await run('[]'), await run('["new","a"]')];

  expect(await p.json('diff', first.id, good.id)).toMatchObject({ same: true, changes: [] });
  expect((await p.cli('diff', first.id)).stderr).toContain('succeeded before');
  const diff = await p.json('diff', bad.id);

  expect(diff).toMatchObject({ before: { id: good.id }, after: { id: bad.id, status: 'failed' }, same: false });
  expect(diff.changes.map(({ name }) => name)).toEqual(['status', 'error', 'inputs.items']);
  expect(diff.steps.map(({ change, path, item }) => `${change} ${path} ${item ?? ''}`.trim())).toEqual([
    'same steady',
    'changed fetch',
    'same each',
    'added each[0]/call "new"',
    'added each[0]/call/greet "new"',
    'same each[1]/call "a"',
    'same each[1]/call/greet "a"',
    'removed each[1]/call "b"',
    'removed each[1]/call/greet "b"',
    'changed send',
    'removed tidy',
  ]);
  expect(diff.steps[1].before.duration_ms).toBeGreaterThan(0);
  expect(diff.steps[1].changes).toMatchObject([
    { aspect: 'code', name: expect.stringContaining('fetch.sh') },
    { aspect: 'output', name: 'stdout.log', diff: expect.stringContaining('-key ***, 3\n+key ***, 0\n') },
    {
      name: 'out/rows.json',
      diff: expect.stringContaining('-  "rows": 3\n+  "rows": 0\n'),
      note: 'Secrets are masked.',
    },
  ]);
  const { stdout } = await p.cli('diff', 'main');
  expect(stdout).toContain('result exit code: 0 → 4');
  expect(stdout).toContain('+run: "exit 4 # ***"');
  expect(stdout + JSON.stringify(diff)).not.toContain('the-secret-key');
  expect(await (await connect(p)).call('diff_runs', { run: bad.id })).toEqual(diff);

  const commit = 'git init -q && git add workflows && git -c user.name=t -c user.email=t@localhost commit -qm first';
  p.write({ 'workflows/main/fetch.sh': fetch(3) });
  execSync(commit, { cwd: p.root, env: p.env });
  p.write({ 'workflows/main/fetch.sh': fetch(0) });
  expect((await p.json('diff', bad.id)).steps[1].changes[0].diff).toMatch(
    /^-echo "key \$KEY, 3"$.*^\+echo "key \$KEY, 0"$/ms,
  );

  rmSync(join(good.steps[1].dir, '..'), { recursive: true });
  expect((await p.json('diff', bad.id)).steps[1].changes[2]).toMatchObject({
    diff: null,
    note: expect.stringContaining('missing'),
  });
  await p.cli('prune', '--older-than', '1ms');
  expect((await p.cli('diff', good.id, bad.id)).stderr).toContain('was pruned');
});

test('a diff of long texts is cut short, and still shows both sides', () => {
  const rows = (mark: string) => `head\n${Array.from({ length: 5000 }, (_, index) => `${mark}${index}\n`).join('')}`;

  expect(textDiff(rows('a'), rows('b'), 5)).toEqual({
    text: '@@ -2,2 +2,2 @@\n-a0\n-a1\n+b0\n+b1\n',
    linesLeftOut: 9996,
  });
  expect(textDiff('', 'x'.repeat(100_000), 5).text.length).toBeLessThan(400);
});

test('3.10 differs from 3.1, in an input and in the definition', async () => {
  const yaml = (version: string) =>
    `inputs: { n: { type: number } }\nsteps: [{ id: build, run: 'true', env: { V: ${version} } }]`;
  const p = workflow(yaml('3.1'));
  const before = await p.json('run', 'main', '-i', 'n=3.1');
  const after = await p.write({ 'workflows/main/workflow.yaml': yaml('3.10') }).json('run', 'main', '-i', 'n=3.10');

  const { changes, steps } = await p.json('diff', before.id, after.id);

  expect(changes).toMatchObject([{ name: 'inputs.n', before: '3.1', after: '3.10' }]);
  expect(steps[0].changes[0].diff).toContain('+  V: 3.10');
});
