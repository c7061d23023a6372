import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { ENGINE } from '../../core/journal/actor.ts';
import { decodeEvent, EMPTY_HEAD, encodeEvent, linkAfter } from '../../core/journal/chain.ts';
import type { Head, Recorded } from '../../core/journal/events.ts';
import { PROJECT_STREAM, workflowOf } from '../../core/journal/streams.ts';
import { projectAccess } from './access.ts';
import { projectDecisions } from './decisions.ts';
import { projectFindings } from './findings.ts';
import { migrate } from './migrate.ts';
import { projectRun } from './runs.ts';
import { openSqlite } from './sqlite.ts';
import type { Database } from './tables.ts';

const ROWS_PER_INSERT = 100;

/** Reads the journal, inside a transaction or out of one. */
export class Reader {
  readonly db: Database;

  constructor(db: Database) {
    this.db = db;
  }

  async head(stream: string): Promise<Head> {
    return (
      (await this.db.selectFrom('streams').select(['seq', 'hash']).where('id', '=', stream).executeTakeFirst()) ??
      EMPTY_HEAD
    );
  }

  async events(stream: string, afterSeq = 0, limit?: number): Promise<Recorded[]> {
    const query = this.db
      .selectFrom('events')
      .select('body')
      .where('stream', '=', stream)
      .where('seq', '>', afterSeq)
      .orderBy('seq');
    const rows = await (limit === undefined ? query : query.limit(limit)).execute();
    return rows.map(({ body }) => decodeEvent(body));
  }
}

/** One write transaction. It may await only SQL, since it holds locks that other processes wait for. */
export class Writer extends Reader {
  readonly #heads = new Map<string, Head>();

  /** Holds a stream until the transaction ends. Lock workflows before runs, and parents before children. */
  async lock(stream: string): Promise<Head> {
    // On SQLite the transaction already holds the only write lock there is.
    const head = this.#heads.get(stream) ?? (await this.head(stream));
    this.#heads.set(stream, head);
    return head;
  }

  /** Adds events to a stream's chain, and brings the projections up to date with them. */
  async append(stream: string, events: Recorded[]): Promise<Head> {
    const before = await this.lock(stream);
    const [first] = events;
    if (!first) return before;
    let last = before;
    const rows = events.map((event) => {
      const link = linkAfter(stream, last, encodeEvent(event));
      last = link;
      return { stream, ...link };
    });
    for (let from = 0; from < rows.length; from += ROWS_PER_INSERT) {
      await this.db
        .insertInto('events')
        .values(rows.slice(from, from + ROWS_PER_INSERT))
        .execute();
    }
    const head = { seq: last.seq, hash: last.hash };
    if (before.seq === 0)
      await this.db
        .insertInto('streams')
        .values({ id: stream, ...head })
        .execute();
    else await this.db.updateTable('streams').set(head).where('id', '=', stream).execute();
    this.#heads.set(stream, head);

    const workflow = before.seq === 0 ? workflowOf(stream) : undefined;
    if (workflow !== undefined)
      await this.append(PROJECT_STREAM, [{ type: 'project.workflow_added', workflow, at: first.at, actor: ENGINE }]);
    await projectAccess(this.db, stream, events);
    await projectRun(this.db, stream, events);
    await projectDecisions(this.db, stream, events);
    await projectFindings(this.db, events);
    return head;
  }
}

export class Store extends Reader {
  /** Opens the store at a path, creating it on first use. `:memory:` gives an empty one that is never saved. */
  static async open(path: string): Promise<Store> {
    if (path !== ':memory:') mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const db = openSqlite(path);
    await migrate(db).catch(async (error) => {
      await db.destroy();
      throw error;
    });
    return new Store(db);
  }

  write<T>(work: (tx: Writer) => Promise<T>): Promise<T> {
    return this.db.transaction().execute((tx) => work(new Writer(tx)));
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
