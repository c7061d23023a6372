import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { withCurrentNames } from '../../../core/journal/rename.ts';
import { runStream } from '../../../core/journal/streams.ts';
import { evolveSummary, type RunSummary } from '../../../core/runs/run-summary.ts';
import { type RunTextRow, textRows } from '../records/run-text.ts';
import { type TurnUsageRow, usageRows } from '../records/turn-usage.ts';
import type { Database } from '../tables.ts';

const RUNS_PER_READ = 200;
const ROWS_PER_INSERT = 100;

export async function searchAndSpend(db: Database): Promise<void> {
  const { schema } = db;
  await schema
    .alterTable('runs')
    .addColumn('idleMs', 'bigint', (column) => column.notNull().defaultTo(0))
    .execute();
  await schema.alterTable('runs').addColumn('cancelRequestedAt', 'bigint').execute();
  await schema
    .createTable('run_text')
    .addColumn('run', 'text', (column) => column.notNull())
    .addColumn('seq', 'integer', (column) => column.notNull())
    .addColumn('text', 'text', (column) => column.notNull())
    .addPrimaryKeyConstraint('run_text_key', ['run', 'seq'])
    .execute();
  await schema
    .createTable('turn_usage')
    .addColumn('run', 'text', (column) => column.notNull())
    .addColumn('path', 'text', (column) => column.notNull())
    .addColumn('attempt', 'integer', (column) => column.notNull())
    .addColumn('workflow', 'text', (column) => column.notNull())
    .addColumn('purpose', 'text', (column) => column.notNull())
    .addColumn('startedAt', 'bigint', (column) => column.notNull())
    .addColumn('inputTokens', 'real')
    .addColumn('outputTokens', 'real')
    .addColumn('costUsd', 'real')
    .addPrimaryKeyConstraint('turn_usage_key', ['run', 'path', 'attempt'])
    .execute();
  await schema.createIndex('turn_usage_by_time').on('turn_usage').column('startedAt').execute();
  await schema
    .createTable('keyed_requests')
    .addColumn('key', 'text', (column) => column.primaryKey())
    .addColumn('request', 'text', (column) => column.notNull())
    .addColumn('receivedAt', 'bigint', (column) => column.notNull())
    .addColumn('owner', 'text')
    .addColumn('reply', 'text')
    .execute();
  await schema.createIndex('keyed_requests_by_time').on('keyed_requests').column('receivedAt').execute();

  const ids = (await db.selectFrom('runs').select('id').orderBy('id').execute()).map(({ id }) => id);
  for (let from = 0; from < ids.length; from += RUNS_PER_READ) await fillIn(db, ids.slice(from, from + RUNS_PER_READ));
}

/** Projects the new rows and columns for runs that an earlier version stored. */
async function fillIn(db: Database, ids: string[]): Promise<void> {
  const bodies = new Map(ids.map((id) => [runStream(id), [] as string[]]));
  const query = db
    .selectFrom('events')
    .select(['stream', 'body'])
    .where('stream', 'in', [...bodies.keys()]);
  for (const { stream, body } of await query.orderBy('stream').orderBy('seq').execute()) bodies.get(stream)?.push(body);

  const texts: RunTextRow[] = [];
  const turns: TurnUsageRow[] = [];
  for (const events of [...bodies.values()].map(decodeIfWhole)) {
    const run = events.reduce<RunSummary | undefined>(evolveSummary, undefined);
    if (!run) continue;
    for (const row of textRows(run.id, events, 0)) texts.push(row);
    for (const row of usageRows(run, events)) turns.push(row);
    const { idleMs, cancelRequestedAt } = run;
    if (idleMs > 0 || cancelRequestedAt !== null)
      await db.updateTable('runs').set({ idleMs, cancelRequestedAt }).where('id', '=', run.id).execute();
  }
  while (texts.length > 0) await db.insertInto('run_text').values(texts.splice(0, ROWS_PER_INSERT)).execute();
  while (turns.length > 0) await db.insertInto('turn_usage').values(turns.splice(0, ROWS_PER_INSERT)).execute();
}

/** One damaged run must not keep the store from opening. `audit` reports it. */
function decodeIfWhole(bodies: string[]): Recorded[] {
  try {
    return withCurrentNames(bodies.map(decodeEvent));
  } catch {
    return [];
  }
}
