import { type RawBuilder, sql } from 'kysely';
import { type Decision, loopItemOf } from '../../../core/decisions/decision.ts';
import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { runStream } from '../../../core/journal/streams.ts';
import type { Database } from '../tables.ts';

// A batch has thousands of decisions and events in one run. These queries leave those of other items in the database.

/** The closed decisions of the same run, step and item value that were opened no later, oldest first. */
export async function decisionsBefore(db: Database, decision: Decision): Promise<Decision[]> {
  const { id, run, workflow, kind, address, openedAt } = decision;
  if (run === null) return [];
  const item = loopItemOf(decision);
  let query = db
    .selectFrom('decisions')
    .select('record')
    .where('stream', '=', runStream(run))
    .where('status', '!=', 'open')
    .where('openedAt', '<=', openedAt)
    .where('id', '!=', id);
  if (item !== undefined) query = query.where(contains('record', `"item":${JSON.stringify(item)}`));
  return (await query.orderBy('openedAt').execute())
    .map(({ record }): Decision => JSON.parse(record))
    .filter((other) => other.workflow === workflow && other.kind === kind && other.address === address);
}

/** A run's events whose JSON has any of these texts in it, in order. */
export async function eventsMentioning(db: Database, run: string, texts: string[]): Promise<Recorded[]> {
  const rows = await db
    .selectFrom('events')
    .select('body')
    .where('stream', '=', runStream(run))
    .where(({ or }) => or(texts.map((text) => contains('body', text))))
    .orderBy('seq')
    .execute();
  return rows.map(({ body }) => decodeEvent(body));
}

/** SQLite and Postgres share no function that finds a substring, and `like` would need escaping. */
function contains(column: string, text: string): RawBuilder<boolean> {
  return sql<boolean>`replace(${sql.ref(column)}, ${text}, '') <> ${sql.ref(column)}`;
}
