// The least that a webhook receiver can do: it reads each body, syncs one row to SQLite, and replies.
const { createServer } = require('node:http');
const { buffer } = require('node:stream/consumers');
const Sqlite = require('better-sqlite3');

const store = new Sqlite('deliveries.db');
store.pragma('journal_mode = WAL');
store.pragma('synchronous = FULL');
store.exec('create table deliveries (id text, body blob)');
const insert = store.prepare('insert into deliveries values (?, ?)');

const server = createServer(async (request, response) => {
  insert.run(request.headers['x-github-delivery'], await buffer(request));
  response.writeHead(202).end('{}');
}).listen(0, '127.0.0.1', () => console.log(JSON.stringify({ address: `http://127.0.0.1:${server.address().port}` })));
