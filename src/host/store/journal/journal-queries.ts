import type { CompiledQuery } from 'kysely';
import type { Link } from '../../../core/journal/chain.ts';
import type { Head } from '../../../core/journal/events.ts';
import type { Database } from '../tables.ts';

const ROWS_PER_INSERT = 100;

/**
 * The statements that every append runs. Kysely takes longer to build one than SQLite takes to run it, so each is
 * compiled once and reused with new parameters.
 */
export class JournalQueries {
  readonly #built = new Map<string, CompiledQuery>();

  async head(db: Database, stream: string): Promise<Head | undefined> {
    const [head] = await this.#run(db, 'head', [stream], () =>
      db.selectFrom('streams').select(['seq', 'hash']).where('id', '=', stream),
    );
    return head;
  }

  async addLinks(db: Database, stream: string, links: Link[]): Promise<void> {
    for (let from = 0; from < links.length; from += ROWS_PER_INSERT) {
      const rows = links.slice(from, from + ROWS_PER_INSERT);
      await this.#run(
        db,
        `add ${rows.length}`,
        rows.flatMap(({ seq, hash, body }) => [stream, seq, hash, body]),
        () => db.insertInto('events').values(rows.map(({ seq, hash, body }) => ({ stream, seq, hash, body }))),
      );
    }
  }

  async setHead(db: Database, stream: string, { seq, hash }: Head): Promise<void> {
    await this.#run(db, 'set head', [stream, seq, hash], () =>
      db
        .insertInto('streams')
        .values({ id: stream, seq, hash })
        .onConflict((conflict) =>
          conflict.column('id').doUpdateSet(({ ref }) => ({ seq: ref('excluded.seq'), hash: ref('excluded.hash') })),
        ),
    );
  }

  /** `parameters` are the values that `build` uses, in the order of the SQL. */
  async #run<Row>(
    db: Database,
    name: string,
    parameters: unknown[],
    build: () => { compile(): CompiledQuery<Row> },
  ): Promise<Row[]> {
    const query = (this.#built.get(name) as CompiledQuery<Row> | undefined) ?? build().compile();
    this.#built.set(name, query);
    return (await db.executeQuery<Row>({ ...query, parameters })).rows;
  }
}
