import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, REPOSITORY, type TestProject } from '../../support/project.ts';
import { answerOpen } from '../../support/steps.ts';
import { ON_POSTGRES } from '../../support/stores.ts';

/** scripts/keep-store.mjs writes these. Each pass of the tests takes the archives of its own database. */
const FOLDER = join(REPOSITORY, 'test/store/released');
const ARCHIVES = readdirSync(FOLDER).filter((name) => name.includes('-postgres') === ON_POSTGRES);

/** Replaces the test's schemas with those of the dump. The tests' clock is a function in one of them, and is kept. */
function loadDump(p: TestProject) {
  p.database.sql(`
    set client_min_messages = warning;
    alter function countersign.clock_timestamp set schema public;
    drop schema if exists countersign, countersign_queue cascade;
    ${p.read('store.sql')}
    alter function public.clock_timestamp set schema countersign;`);
}

test.for(ARCHIVES)('the store in %s opens whole, and its unfinished runs go on to succeed', async (archive) => {
  const p = project();
  execFileSync('tar', ['-xzf', join(FOLDER, archive), '-C', p.root]);
  if (ON_POSTGRES) loadDump(p);
  const kept = p.read('answers.json');
  const { answers, keptAt, awaitedSignals = [] } = JSON.parse(kept.replaceAll(JSON.parse(kept).project, p.root));
  // Tokens expire, so the answers hold only for the time at which they were given.
  if (keptAt) p.setClock(keptAt);

  for (const [read, answer] of Object.entries(answers)) {
    expect(answer).not.toEqual([]);
    expect(await p.json(...read.split(' ')), read).toMatchObject(answer);
  }
  const searched = (await p.json('runs')).flatMap(({ id, error, inputs }) =>
    [error?.slice(0, 40), ...Object.keys(inputs).map((name) => `${name}=`)].filter(Boolean).map((text) => [id, text]),
  );
  expect(searched).not.toEqual([]);
  for (const [id, text] of searched.slice(0, 4))
    expect((await p.json('runs', '--search', text)).map((run) => run.id)).toContain(id);
  expect(await p.json('audit')).toMatchObject({ ok: true });

  const unfinished = answers.runs.filter(({ status }) => !['succeeded', 'failed'].includes(status));
  expect(unfinished).not.toEqual([]);
  for (const { run } of await p.json('inbox')) expect(await answerOpen(p, 'approve', run)).not.toHaveProperty('error');
  for (const { run, name } of awaitedSignals) await p.cli('signal', run, name);
  for (const { id, status } of unfinished) if (status !== 'waiting') await p.cli('resume', id);

  for (const { id, workflow } of unfinished)
    expect(await p.json('show', id), workflow).toMatchObject({ status: 'succeeded', error: null });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});
