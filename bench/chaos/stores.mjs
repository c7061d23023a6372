// The two stores that the chaos command runs on. It reads them with SQL, which costs far less than starting a command.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import pg from 'pg';
import { psql, startPostgres } from '../../test/support/postgres-server.mjs';

export function sqliteStore() {
  return {
    settings: {},
    /** Gives a project an empty store. It can be queried once a command has opened it. */
    create(root) {
      let file;
      return {
        environment: {},
        async query(sql) {
          file ??= new Sqlite(join(root, '.countersign/store/countersign.db'), { fileMustExist: true });
          return file.prepare(sql).all();
        },
        close: () => file?.close(),
      };
    },
  };
}

export async function postgresStore() {
  const server = await startPostgres({ max_connections: 200 });
  process.once('exit', () => server.remove());
  let databases = 0;
  return {
    settings: { store: { secret: 'DATABASE_URL' } },
    create() {
      const name = `round${++databases}`;
      psql(server.url(), `create database ${name}`);
      const pool = new pg.Pool({ connectionString: server.url(name), options: '-c search_path=countersign', max: 1 });
      // A restart cuts the connection, and the next query opens a new one.
      pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
      const rows = async (sql) => (await pool.query(sql)).rows;
      return {
        environment: { DATABASE_URL: server.url(name) },
        query: (sql) => rows(sql).catch(() => rows(sql)),
        /** Stops the server as a crash would, so it recovers from its log. */
        restart() {
          server.stop('immediate');
          server.start();
        },
        close: () => pool.end(),
      };
    },
  };
}
