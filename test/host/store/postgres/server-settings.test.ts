import { expect, test } from 'vitest';
import { workflow } from '../../../support/project.ts';
import { answerOpen, mark } from '../../../support/steps.ts';
import { TestDatabase } from '../../../support/stores.ts';
import { until } from '../../../support/wait.ts';

test("runs that start together, and a worker, do not depend on the database's default settings", async () => {
  const p = workflow({ steps: [{ checkpoint: 'Go?' }, mark('after')] });
  p.database.sql('set client_min_messages = error; drop schema countersign cascade');
  const defaults = ["default_transaction_isolation = 'repeatable read'", "datestyle = 'German'", 'lock_timeout = 1'];
  const name = p.database.sql('select current_database()');
  for (const setting of defaults) p.database.sql(`alter database ${name} set ${setting}`);

  const runs = await Promise.all(Array.from({ length: 4 }, () => p.cliProcess('run', 'main')));
  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(runs.map(() => [3, '']));

  const worker = p.start('worker');
  await until(async () => (await p.json('status')).workers.length > 0);
  const answer = ({ id }) => p.cli('show', id).then(() => p.cliProcess('answer', id, 'approve'));
  const answers = await Promise.all((await p.json('inbox')).map(answer));
  expect(answers.map(({ stderr }) => stderr)).toEqual(['', '', '', '']);
  await until(() => p.marks().length === 4);
  const { stdout, stderr } = await worker.stop();
  expect(stdout + stderr).not.toContain('error');
});

test.for(['LATIN1', 'WIN1251', 'SQL_ASCII'])('a %s database gives back any text unchanged', async (encoding) => {
  const text = 'café — 日本語 🙂 \u001a0041';
  const p = workflow({ steps: [{ run: 'cat >&2; exit 1', stdin: text, on_error: 'continue' }, { checkpoint: text }] });
  p.database.drop();
  p.database = new TestDatabase('template0', `encoding '${encoding}'`);
  p.env.DATABASE_URL = p.database.url;

  const { id } = await p.json('run', 'main');

  expect(await p.json('inbox')).toMatchObject([{ message: text }]);
  expect(await answerOpen(p, 'approve', id)).toMatchObject({ run_status: 'succeeded' });
  expect(await p.json('audit')).toMatchObject({ ok: true });
});
