import { sql } from 'kysely';
import { ENGINE } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import { decodeEvent, EMPTY_HEAD, encodeEvent, linkAfter } from '../../core/journal/chain.ts';
import type { Head, Recorded } from '../../core/journal/events.ts';
import { withCurrentNames } from '../../core/journal/rename.ts';
import { PROJECT_STREAM, workflowOf } from '../../core/journal/streams.ts';
import type { Backend } from './backend.ts';
import { JournalQueries } from './journal/journal-queries.ts';
import { migrate } from './migrations/migrate.ts';
import type { Projection } from './projection.ts';
import { OWN_PROJECTIONS } from './projections.ts';
import type { Database } from './tables.ts';

const MAX_TRIES = 10;

/** Reads the journal, inside a transaction or out of one. */
export class StoreReader {
  readonly db: Database;
  protected readonly queries: JournalQueries;

  constructor(db: Database, queries: JournalQueries) {
    this.db = db;
    this.queries = queries;
  }

  async head(stream: string): Promise<Head> {
    return (await this.queries.head(this.db, stream)) ?? EMPTY_HEAD;
  }

  /** Whether a stream has an event with this number and hash. The hash covers every event before it too. */
  async hasLink(stream: string, { seq, hash }: Head): Promise<boolean> {
    const stored = this.db.selectFrom('events').select('hash').where('stream', '=', stream).where('seq', '=', seq);
    return (await stored.executeTakeFirst())?.hash === hash;
  }

  async events(stream: string, afterSeq = 0, limit?: number): Promise<Recorded[]> {
    const query = this.db
      .selectFrom('events')
      .select('body')
      .where('stream', '=', stream)
      .where('seq', '>', afterSeq)
      .orderBy('seq');
    const rows = await (limit === undefined ? query : query.limit(limit)).execute();
    return withCurrentNames(rows.map(({ body }) => decodeEvent(body)));
  }
}

/** One write transaction. It may await only SQL, since it holds locks that other processes wait for. */
export class Writer extends StoreReader {
  lastAppended: (Head & { stream: string }) | undefined;
  readonly #backend: Backend;
  readonly #projections: Projection[];
  readonly #heads = new Map<string, Head>();

  constructor(db: Database, queries: JournalQueries, { backend, projections }: Store) {
    super(db, queries);
    this.#backend = backend;
    this.#projections = projections;
  }

  /**
   * Locks a stream until the transaction ends. To avoid deadlock, lock workflows before runs, and parents before
   * children.
   */
  async lock(stream: string): Promise<Head> {
    const known = this.#heads.get(stream);
    if (known) return known;
    await this.#backend.lock(this.db, stream);
    const head = await this.head(stream);
    this.#heads.set(stream, head);
    return head;
  }

  /** Does a part of the transaction. If it throws, that part alone is undone. */
  async withSavepoint<T>(work: (tx: Writer) => Promise<T>): Promise<T> {
    const { lastAppended } = this;
    await sql`savepoint part`.execute(this.db);
    try {
      const value = await work(this);
      await sql`release savepoint part`.execute(this.db);
      return value;
    } catch (error) {
      // After any other error the database may have ended the whole transaction.
      if (!(error instanceof CountersignError)) throw error;
      await sql`rollback to savepoint part`.execute(this.db);
      // The locks that it took are gone too.
      this.#heads.clear();
      this.lastAppended = lastAppended;
      throw error;
    }
  }

  /** Adds events to a stream's chain, and brings the projections up to date with them. */
  async append(stream: string, events: Recorded[]): Promise<Head> {
    const before = await this.lock(stream);
    const [first] = events;
    if (!first) return before;
    let last = before;
    const links = events.map((event) => {
      const link = linkAfter(stream, last, encodeEvent(event));
      last = link;
      return link;
    });
    const head = { seq: last.seq, hash: last.hash };
    await this.queries.addLinks(this.db, stream, links);
    await this.queries.setHead(this.db, stream, head);
    this.#heads.set(stream, head);
    this.lastAppended = { stream, ...head };

    const workflow = before.seq === 0 ? workflowOf(stream) : undefined;
    if (workflow !== undefined)
      await this.append(PROJECT_STREAM, [{ type: 'project.workflow_added', workflow, at: first.at, actor: ENGINE }]);
    const appended = { stream, events, before: before.seq };
    for (const { apply } of this.#projections) await apply(this.db, appended, this.#backend.queue);
    return head;
  }
}

export class Store extends StoreReader {
  readonly backend: Backend;
  readonly projections: Projection[];

  /** Migrates a database and opens a store on it. The store closes the backend, even if the migration fails. */
  static async open(backend: Backend, ofFeatures: Projection[]): Promise<Store> {
    await migrate(backend).catch(async (error) => {
      await backend.close();
      throw error;
    });
    return new Store(backend, [...OWN_PROJECTIONS, ...ofFeatures], new JournalQueries());
  }

  private constructor(backend: Backend, projections: Projection[], queries: JournalQueries) {
    super(backend.db, queries);
    this.backend = backend;
    this.projections = projections;
  }

  /**
   * Runs `work` in a transaction. It is retried after a deadlock or a lost connection, so it must have no effect
   * outside the transaction.
   */
  async write<T>(work: (tx: Writer) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      let done: { tx: Writer; value: T } | undefined;
      try {
        return await this.db.transaction().execute(async (db) => {
          const tx = new Writer(db, this.queries, this);
          done = { tx, value: await work(tx) };
          return done.value;
        });
      } catch (error) {
        if (!this.backend.isTransient(error) || tries === MAX_TRIES) throw error;
        if (done && (await this.#wasCommitted(done.tx))) return done.value;
      }
    }
  }

  /** The same store, except that its transactions are handed to `write`. */
  writingThrough(write: Store['write']): Store {
    return Object.assign(new Store(this.backend, this.projections, this.queries), { write });
  }

  close(): Promise<void> {
    return this.backend.close();
  }

  /**
   * If the reply to a commit was lost, this looks for the last appended event to learn whether the commit succeeded.
   */
  async #wasCommitted({ lastAppended }: Writer): Promise<boolean> {
    if (!lastAppended) return false;
    const { stream } = lastAppended;
    return this.write(async (tx) => {
      await tx.lock(stream);
      return tx.hasLink(stream, lastAppended);
    });
  }
}
