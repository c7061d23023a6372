import { statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { EMPTY_HEAD, linkAfter } from '../../../src/core/journal/chain.ts';
import { needs } from '../../support/needs.ts';
import { project, type TestProject, workflow } from '../../support/project.ts';
import { HAS_SANDBOX } from '../../support/sandbox.ts';
import { answerOpen } from '../../support/steps.ts';
import { sqliteTest } from '../../support/stores.ts';

const KEY = '.countersign/store/receipt-key.pem';
const GATED = { steps: [{ id: 'go', checkpoint: 'Go?' }, { run: '[ ! -e broken ]' }] };

async function approveAndKeepReceipt(p: TestProject, name = 'main') {
  const { id } = await p.json('run', name);
  await answerOpen(p, 'approve');
  await keepReceipt(p, id, id);
  return id;
}

async function keepReceipt(p: TestProject, run: string, file: string) {
  p.write({ [`../receipts/${file}.json`]: (await p.cli('receipt', run)).stdout });
}

const audit = (p: TestProject, ...flags: string[]) => p.json('audit', '--receipt', '../receipts', ...flags);

/** Changes text everywhere in the store, and computes every hash again, as someone who can write the database could. */
function rewriteHistory(p: TestProject, from: string, to: string) {
  const db = new Database(p.path('.countersign/store/countersign.db'));
  const replaced = [[from, to]];
  const edit = (text: string) => replaced.reduce((edited, [old, now]) => edited.replaceAll(old, now), text);
  for (const stream of db.prepare("select id from streams order by id like 'run/%' desc").pluck().all()) {
    let head = EMPTY_HEAD;
    for (const { hash, body } of db.prepare('select * from events where stream = ? order by seq').all(stream)) {
      const link = linkAfter(stream, head, edit(body));
      db.prepare('update events set hash = ?, body = ? where stream = ? and seq = ?').run(
        link.hash,
        link.body,
        stream,
        link.seq,
      );
      replaced.push([hash, link.hash]);
      head = link;
    }
    db.prepare('update streams set hash = ? where id = ?').run(head.hash, stream);
  }
  db.prepare('update decisions set record = replace(record, ?, ?)').run(from, to);
  db.close();
}

sqliteTest('a history that was rewritten whole passes audit alone, and fails against a receipt', async () => {
  const p = workflow(GATED);
  const run = await approveAndKeepReceipt(p);

  rewriteHistory(p, 'Go?', 'No?');

  expect(await p.json('audit')).toMatchObject({ ok: true });
  expect((await audit(p)).damage).toMatchObject([
    { place: 'workflow/main', problem: expect.stringContaining('rewritten') },
    { place: `run/${run}`, problem: expect.stringContaining('rewritten') },
  ]);

  const db = new Database(p.path('.countersign/store/countersign.db'));
  db.exec("update events set body = replace(body, 'No?', 'So?')").close();
  expect(await p.json('receipt', run)).toMatchObject({ error: { code: 'store_damaged' } });
});

sqliteTest('a run that was rewritten after a receipt is found, though it went on and was pruned', async () => {
  const p = workflow(GATED).setClock();
  const { id } = await p.json('run', 'main');
  await keepReceipt(p, id, id);
  rewriteHistory(p, 'Go?', 'No?');
  await answerOpen(p, 'approve');
  await p.cli('run', 'main');

  expect((await p.advanceClock(3_600_000).json('prune', '--older-than', '1m')).pruned).toEqual([id]);
  expect((await audit(p)).damage).toMatchObject([
    { place: `run/${id}`, problem: expect.stringContaining('rewritten before it was pruned') },
  ]);
});

test('retry, rename and prune raise no alarm', async () => {
  const p = workflow(GATED, { 'workflows/main/broken': '' }).setClock();
  const retried = await approveAndKeepReceipt(p);
  await p.spawn('rm', ['workflows/main/broken']).done;
  await p.cli('retry', retried);
  await approveAndKeepReceipt(p);
  expect(await audit(p)).toMatchObject({ ok: true, receipts: 2 });

  await p.cli('rename', 'main', 'other');
  await keepReceipt(p, retried, 'renamed');
  await approveAndKeepReceipt(p, 'other');
  expect((await p.advanceClock(3_600_000).json('prune', '--older-than', '1m')).pruned).toHaveLength(2);
  await p.cli('rename', 'other', 'third');

  expect(await audit(p)).toMatchObject({ ok: true, receipts: 4 });
  expect((await p.json('receipt', retried)).error.message).toContain('pruned');
  expect(await p.json('audit', '--receipt', 'workflows')).toMatchObject({ error: { code: 'not_found' } });
});

test('a restored backup has the same key, and receipts show what it has lost', async () => {
  const p = workflow(GATED);
  const { id } = await p.json('run', 'main');
  const { path } = await p.json('backup', join(p.scratch, 'backup'));
  await answerOpen(p, 'approve');
  await keepReceipt(p, id, id);
  const later = await approveAndKeepReceipt(p);
  const fresh = project({ 'workflows/main/workflow.yaml': GATED });

  await fresh.cli('restore', path);

  expect(await fresh.json('key')).toEqual(await p.json('key'));
  expect(statSync(fresh.path(KEY)).mode & 0o777).toBe(0o600);
  expect((await fresh.json('audit', '--receipt', p.path('../receipts'))).damage).toEqual(
    expect.arrayContaining([
      { place: `run/${id}`, problem: expect.stringContaining('cut short') },
      { place: `run/${later}`, problem: expect.stringContaining('gone, and was not pruned') },
    ]),
  );

  await p.spawn('rm', ['-r', join(path, 'keys')]).done;
  const { backup, audit: report } = await project({ 'workflows/main/workflow.yaml': GATED }).json('restore', path);
  expect([backup.runs, report.damage]).toMatchObject([
    1,
    [{ problem: expect.stringContaining('lost receipt-key.pem') }],
  ]);

  p.write({ 'old.pub': (await p.cli('key')).stdout });
  await p.spawn('rm', [KEY]).done;
  await p.cli('key');
  expect((await audit(p)).damage).toMatchObject(
    [1, 2].map(() => ({ problem: expect.stringContaining('another key') })),
  );
  expect(await audit(p, '--key', 'old.pub')).toMatchObject({ ok: true });
});

sqliteTest('no script or agent can read the private key, or a backup of it', async (context) => {
  needs(context, HAS_SANDBOX, 'bubblewrap');
  const p = project();
  const copies = [p.path('inside'), p.path('../outside')];
  const search = `cat ${p.path(KEY)} || true; grep -rh "PRIVATE KEY-" ${p.path('.countersign/store')} ${copies.join(' ')} || true; echo searched`;
  p.write({
    'countersign.yaml': { agents: { default: { command: search } } },
    'workflows/main/workflow.yaml': {
      steps: [{ run: search }, { prompt: 'Look.' }, { prompt: 'Look.', reads: [p.root, p.path('../outside')] }],
    },
  });
  await p.cli('backup');
  for (const copy of copies) await p.cli('backup', copy);

  const { id } = await p.json('run', 'main');

  expect((await p.spawn('bash', ['-c', search]).done).stdout.match(/BEGIN PRIVATE KEY/g)).toHaveLength(5);
  expect((await p.json('logs', id)).map(({ stdout }) => stdout)).toEqual(Array(3).fill('searched\n'));
});
