import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

const DELAY_MS = 1000;

/** Stands between a project and its database. `fate` says what becomes of each message to the server. */
export async function relay(p, fate: (message: Buffer) => 'pass' | 'delay' | 'swallow' | 'cut before' | 'cut after') {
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
      if (what === 'delay') setTimeout(() => database.write(message), DELAY_MS);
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
