import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { relocation } from '../../src/core/next/relocate.ts';
import { project } from '../support/project.ts';
import { sqliteTest } from '../support/stores.ts';

sqliteTest('after the project is moved, a waiting run finds its files by every value that named them', async () => {
  const dir = 'steps.make.dir';
  const paths = ['vars.dir', 'item', 'steps.child.json.dir', 'steps.make.text', "steps.make.files['at.json'].dir"];
  const p = project({
    'workflows/main/workflow.yaml': {
      steps: [
        {
          id: 'make',
          run: 'cd "$STEP_OUTPUT_DIR"; echo 1 > n; echo "{\\"dir\\": \\"$PWD\\"}" > at.json; printf %s "$PWD"',
        },
        { set: { dir } },
        { id: 'child', workflow: 'child', inputs: { dir: `\${{ ${dir} }}` } },
        {
          for_each: `[${dir}]`,
          steps: [
            { id: 'wait', workflow: 'wait', inputs: { dir: '${{ item }}' } },
            {
              run: 'for dir in $ALL; do cat "$dir/n"; done',
              env: { ALL: paths.map((it) => `\${{ ${it} }}`).join(' ') },
            },
          ],
        },
      ],
    },
    'workflows/child/workflow.yaml': {
      inputs: { dir: null },
      steps: [{ set: { a: 1 } }],
      outputs: { dir: 'inputs.dir' },
    },
    'workflows/wait/workflow.yaml': {
      inputs: { dir: null },
      steps: [{ checkpoint: 'Go?' }, { run: 'cat "$DIR/n"', env: { DIR: '${{ inputs.dir }}' } }],
    },
  });
  await p.cli('run', 'main');
  const moved = join(p.scratch, 'moved');
  renameSync(p.root, moved);
  p.root = moved;

  const [{ id }] = await p.json('inbox');
  await p.cli('show', id);
  const { code, stderr } = await p.cli('approve', id);

  expect(code, stderr).toBe(0);
  expect((await p.json('runs', 'main'))[0].status).toBe('succeeded');
  expect((await p.json('audit')).damage).toEqual([]);
});

sqliteTest.for([
  [
    '/app',
    '/srv/new',
    'see /app/workflows/a, file:///app/data and /app.',
    'see /srv/new/workflows/a, file:///srv/new/data and /srv/new.',
  ],
  ['/app', '/srv/new', 'GET /app/login /apple /app.bak /my/app/data', 'GET /app/login /apple /app.bak /my/app/data'],
  ['/app', '/app/data', '/app/workflows /app/data/workflows', '/app/data/workflows /app/data/workflows'],
])('a move from %s to %s changes only paths into the project: %s', ([from, root, before, after]) => {
  const has = (name: string) => ['workflows', 'data'].includes(name);

  expect(relocation([{ type: 'run.created', root: from }], { root, has })(before)).toBe(after);
});

sqliteTest('a run that recorded no root is relocated by the paths that it has', () => {
  const path = '/.countersign/runs/r-0123456789ab/make/out';
  const events = [{ type: 'run.created' }, { type: 'step.finished', set: { dir: `/my old${path}` } }];

  expect(relocation(events, { root: '/new', has: () => true })(`/my old${path}`)).toBe(`/new${path}`);
});
