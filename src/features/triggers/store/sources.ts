import { workflowStream } from '../../../core/journal/streams.ts';
import type { Writer } from '../../../host/store/store.ts';
import type { Database } from '../../../host/store/tables.ts';

// These tables are not projected from the journal. They are how far each source of events has been read, and they
// change only under the workflow's lock, in the transaction that records the event.

export interface SourceId {
  workflow: string;
  source: string;
}

export interface SourceState {
  /** What was there at the first look has been noted, so that anything else is new. */
  hasLooked?: true;
  polledAt?: number | undefined;
  /** The run of a poll whose list has not been dealt with yet. */
  pollRun?: string | undefined;
  /** How many polls in a row have failed. */
  failures?: number;
  refusalAlertedAt?: number;
  /** Set while the source's silence has been reported. */
  isSilent?: true | undefined;
}

/** A file, or the key of a poll's item, that has been dealt with. `key` is a hash. */
export interface Seen {
  key: string;
  version: string;
  seenAt: number;
}

export async function readSource(db: Database, { workflow, source }: SourceId): Promise<SourceState> {
  const query = db.selectFrom('trigger_sources').select('record').where('workflow', '=', workflow);
  return JSON.parse((await query.where('source', '=', source).executeTakeFirst())?.record ?? '{}');
}

export async function listSources(db: Database): Promise<(SourceId & SourceState)[]> {
  const rows = await db.selectFrom('trigger_sources').selectAll().execute();
  return rows.map(({ record, ...id }) => ({ ...id, ...JSON.parse(record) }));
}

/** Reads a source's state, which no other process can then change until the transaction ends. */
export async function lockSource(tx: Writer, id: SourceId): Promise<SourceState> {
  await tx.lock(workflowStream(id.workflow));
  return readSource(tx.db, id);
}

export async function updateSource(tx: Writer, { workflow, source }: SourceId, change: SourceState): Promise<void> {
  const record = JSON.stringify({ ...(await lockSource(tx, { workflow, source })), ...change });
  await tx.db
    .insertInto('trigger_sources')
    .values({ workflow, source, record })
    .onConflict((conflict) => conflict.columns(['workflow', 'source']).doUpdateSet({ record }))
    .execute();
}

/** Oldest first. */
export async function listSeen(db: Database, id: SourceId): Promise<Map<string, Seen>> {
  return new Map((await seenOf(db, id).orderBy('seenAt').execute()).map((seen) => [seen.key, seen]));
}

export function findSeen(db: Database, id: SourceId, key: string): Promise<Seen | undefined> {
  return seenOf(db, id).where('key', '=', key).executeTakeFirst();
}

/** Saves a new version, unless another process has changed the one that the caller read. Returns whether it did. */
export async function replaceSeen(tx: Writer, id: SourceId, before: Seen | undefined, after: Seen): Promise<boolean> {
  const { workflow, source } = id;
  await tx.lock(workflowStream(workflow));
  if ((await findSeen(tx.db, id, after.key))?.version !== before?.version) return false;
  await tx.db
    .insertInto('trigger_seen')
    .values({ workflow, source, ...after })
    .onConflict((conflict) => conflict.columns(['workflow', 'source', 'key']).doUpdateSet(after))
    .execute();
  return true;
}

export async function forgetSeen({ db }: Writer, { workflow, source }: SourceId, all: Seen[]): Promise<void> {
  const own = db.deleteFrom('trigger_seen').where('workflow', '=', workflow).where('source', '=', source);
  for (const { key, version } of all) await own.where('key', '=', key).where('version', '=', version).execute();
}

function seenOf(db: Database, { workflow, source }: SourceId) {
  const query = db.selectFrom('trigger_seen').select(['key', 'version', 'seenAt']);
  return query.where('workflow', '=', workflow).where('source', '=', source);
}

declare module '../../../host/store/tables.ts' {
  interface Tables {
    trigger_sources: SourceId & { record: string };
    trigger_seen: SourceId & Seen;
  }
}
