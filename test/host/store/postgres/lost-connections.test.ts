import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { workflow } from '../../../support/project.ts';
import { mark } from '../../../support/steps.ts';
import { isRunning, until } from '../../../support/wait.ts';

/** Stands between a project and its database. `fate` says what becomes of each message to the server. */
async function relay(p, fate: (message: Buffer) => 'pass' | 'swallow' | 'cut before' | 'cut after') {
  const url = new URL(p.database.url);
  const port = Number(url.port);
  const sockets = [];
  const server = createServer((client) => {
    const database = connect(port, '127.0.0.1');
    sockets.push(client, database);
    for (const socket of [client, database]) socket.setNoDelay().on('error', () => {});
    database.pipe(client);
    client.on('close', () => database.end());
    client.on('data', (message) => {
      const what = fate(message);
      if (what === 'pass' || what === 'cut after') database.write(message);
      if (what.startsWith('cut')) client.destroy();
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  url.port = server.address().port;
  p.env.DATABASE_URL = url.href;
}

test('a connection that is lost just before or just after a commit neither loses nor repeats it', async () => {
  const p = workflow({ steps: ['a', 'b', 'c', 'd'].map((id) => mark(id)) });
  let commits = 0;
  await relay(p, (message) =>
    message.includes('commit\0') ? (['cut before', 'pass', 'cut after', 'pass'] as const)[commits++ % 4] : 'pass',
  );

  const run = await p.json('run', 'main');

  expect(commits).toBeGreaterThan(12);
  expect(run.steps.map(({ status, attempts }) => [status, attempts])).toEqual(Array(4).fill(['succeeded', 1]));
  expect(p.marks()).toEqual(['a', 'b', 'c', 'd']);
  const bodies = 'select count(*) - count(distinct stream || body) from countersign.events';
  expect(p.database.sql(bodies)).toBe('0');
});

test('a runner whose database stops answering ends its steps', async () => {
  const p = workflow({ steps: [{ run: 'echo $$ >> "$STATE_DIR/marks"; sleep 600', sandbox: false }] });
  let isCutOff = false;
  await relay(p, () => (isCutOff ? 'swallow' : 'pass'));
  const runner = p.start('run', 'main');
  const pid = Number(await until(() => p.marks()[0]));

  isCutOff = true;

  await until(() => !isRunning(pid));
  await runner.kill();
});
