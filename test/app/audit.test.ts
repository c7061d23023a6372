import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { linkAfter } from '../../src/core/journal/chain.ts';
import { workflow } from '../support/project.ts';
import { answerOpen } from '../support/steps.ts';
import { sqliteTest } from '../support/stores.ts';

const STORE = '.countersign/store/countersign.db';

async function history() {
  const p = workflow(
    {
      steps: [
        { id: 'draft', run: 'echo said; echo wrote > "$STEP_OUTPUT_DIR/draft.txt"' },
        { id: 'gate', checkpoint: 'Send?', reviews: ['draft', { file: 'terms.txt' }] },
      ],
    },
    { 'workflows/main/terms.txt': 'terms\n' },
  );
  const run = await p.json('run', 'main');
  await answerOpen(p, 'reject');
  await p.cli('run', 'main');
  expect(await p.cli('audit', '--json')).toMatchObject({ code: 0, json: { ok: true, damage: [] } });

  const saved = join(p.scratch, 'saved');
  fs.cpSync(p.path('.countersign'), saved, { recursive: true });
  /** What `audit` says after one act of tampering, which is then undone. */
  const auditAfter = async (tamper) => {
    const db = new Sqlite(p.path(STORE));
    tamper(db);
    db.close();
    const { code, json } = await p.cli('audit', '--json');
    fs.rmSync(p.path('.countersign'), { recursive: true });
    fs.cpSync(saved, p.path('.countersign'), { recursive: true });
    return `${code} ${json.damage?.map(({ place, problem }) => `${place}: ${problem}`).join('\n')}`;
  };
  return { run, auditAfter };
}

/** Changes an answer, and works every hash after it out again, as a careful forger would. */
function forgeAnswer(db, stream) {
  let head = { seq: 0, hash: '' };
  for (const { body } of db.prepare('select body from events where stream = ? order by seq').all(stream)) {
    head = linkAfter(stream, head, body.replace('"option":"reject"', '"option":"approve"'));
    db.prepare('update events set body = @body, hash = @hash where stream = ? and seq = @seq').run(stream, head);
  }
  db.prepare('update streams set hash = ? where id = ?').run(head.hash, stream);
  db.exec(`update decisions set record = replace(record, '"option":"reject"', '"option":"approve"')`);
}

sqliteTest('audit finds each kind of tampering with the store', async () => {
  const { run, auditAfter } = await history();
  const stream = `run/${run.id}`;
  const ours = `stream = '${stream}'`;
  const cases = [
    [`update events set body = replace(body, 'reject', 'approve') where ${ours}`, 'does not match its hash'],
    [`delete from events where ${ours} and seq = 3`, 'event 3 is missing'],
    [`delete from events where ${ours} and seq > 5`, 'ends at event 5'],
    [
      `delete from events where ${ours}; delete from streams where id = '${stream}';
       delete from runs where id = '${run.id}'; delete from decisions where ${ours}`,
      `${stream}: its journal is missing`,
    ],
    [
      `delete from events where stream != 'project'; delete from streams where id != 'project';
       delete from runs; delete from decisions`,
      'workflow/main: its journal is missing',
    ],
    [`update runs set status = 'succeeded' where id = '${run.id}'`, '"runs" do not match'],
    [`update decisions set record = replace(record, '"reject"', '"approve"')`, '"decisions" do not match'],
    [`insert into standings (workflow, record) values ('main', '{')`, 'workflow/main: a row .* is not JSON'],
    [`update decisions set status = 'decided' where status = 'open'`, '"decisions" do not match'],
    [
      `insert into decisions select 'd-forged', stream, workflow, run, status, openedAt, record from decisions limit 1`,
      'd-forged',
    ],
  ];
  for (const [sql, found] of cases) expect.soft(await auditAfter((db) => db.exec(sql)), sql).toMatch(damage(found));
  expect(await auditAfter((db) => forgeAnswer(db, stream))).toMatch(damage('not the one that was sealed'));
});

sqliteTest('audit finds each kind of tampering with evidence', async () => {
  const { run, auditAfter } = await history();
  const output = join(run.steps[0].dir, 'draft.txt');
  const rewrite = (path) => () => {
    fs.rmSync(path);
    fs.writeFileSync(path, 'forged');
  };
  const link = () => {
    fs.renameSync(output, join(run.dir, 'moved'));
    fs.symlinkSync(join(run.dir, 'moved'), output);
  };
  const cases = [
    [rewrite(output), 'draft.txt: it does not match'],
    [rewrite(join(dirname(run.steps[0].dir), 'stdout.log')), 'stdout.log: it does not match'],
    [rewrite(join(run.dir, 'definition.json')), 'definition.json: it does not match'],
    [rewrite(join(run.dir, 'decisions', run.decisions[0].id, '2', 'terms.txt')), 'terms.txt: it does not match'],
    [() => fs.rmSync(run.dir, { recursive: true }), 'draft.txt: it is missing'],
    [link, 'no longer a regular file'],
    [() => fs.writeFileSync(join(run.steps[0].dir, 'extra.txt'), ''), 'extra.txt: it was added'],
  ];
  for (const [tamper, found] of cases) expect.soft(await auditAfter(tamper)).toMatch(damage(found));
});

sqliteTest('a store that is not a database is reported with a way out, and left as it is', async () => {
  const rubbish = 'not a database '.repeat(500);
  const p = workflow({ steps: [{ run: 'true' }] }, { [STORE]: rubbish });

  expect(await p.cli('audit', '--json')).toMatchObject({ code: 1, json: { error: { code: 'store_damaged' } } });
  expect(p.read(STORE)).toBe(rubbish);
});

function damage(found) {
  return new RegExp(`^1 .*${found}`, 's');
}
