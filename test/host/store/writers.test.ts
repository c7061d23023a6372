import { expect, test } from 'vitest';
import { findProject, openApp } from '../../../src/app/app.ts';
import { ENGINE } from '../../../src/core/access/actor.ts';
import { project, workflow } from '../../support/project.ts';

test('processes that write to the same streams at once lose no event and fork no chain', async () => {
  const [writers, children] = [4, 25];
  const p = workflow(
    {
      steps: [{ for_each: Array.from({ length: children }, (_, n) => n), parallel: 5, steps: [{ workflow: 'child' }] }],
    },
    { 'workflows/child/workflow.yaml': { steps: [{ set: { done: true } }] } },
  );

  const runs = await Promise.all(Array.from({ length: writers }, () => p.cliProcess('run', 'main')));

  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(runs.map(() => [0, '']));
  expect(await p.json('runs', 'child', '--status', 'succeeded')).toHaveLength(writers * children);
  expect(await p.json('audit')).toMatchObject({ ok: true, streams: 3 + writers * (1 + children) });
});

test('transactions in one process take turns, and one that fails leaves nothing', async () => {
  const p = project();
  await p.cli('runs');
  const { store } = await openApp(findProject(p.root), { create: true, environment: p.env });
  const write = (n) =>
    store.write(async (tx) => {
      const { seq } = await tx.lock('project');
      await tx.append('project', [{ type: 'project.workflow_added', workflow: `w${seq}`, at: n, actor: ENGINE }]);
      if (n % 2) throw new Error('changed its mind');
    });

  await Promise.allSettled(Array.from({ length: 20 }, (_, n) => write(n)));

  const written = await store.events('project');
  expect(written.map(({ workflow }) => workflow)).toEqual(Array.from({ length: 10 }, (_, n) => `w${n}`));
  expect(written.map(({ at }) => at).sort((a, b) => a - b)).toEqual(Array.from({ length: 10 }, (_, n) => n * 2));
  await store.close();
});
