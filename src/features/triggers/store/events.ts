import { sha256 } from '../../../core/hash.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { workflowOf } from '../../../core/journal/streams.ts';
import { decodeWithSpellings } from '../../../core/json/spelling.ts';
import { UNIT_MS } from '../../../core/time/duration.ts';
import type { Projection, StreamEvents } from '../../../host/store/projection.ts';
import type { Database } from '../../../host/store/tables.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import { type EventRecord, isEventRecord, type Outcome } from '../model/on/event-record.ts';
import type { StoredPayload } from '../model/on/payload.ts';
import type { Overlap } from '../model/overlap.ts';

interface EventRow {
  id: string;
  workflow: string;
  /** Its place in the workflow's stream. */
  position: number;
  at: number;
  source: string;
  key: string | null;
  outcome: Outcome;
  /** The minute since 1970 in which it came. Null for a repeat or a replay, which does not show that a source is alive. */
  arrivalMinute: number | null;
  /** These two are set only if it started a run. */
  run: string | null;
  overlap: Overlap | null;
  record: string;
}

export type StoredEvent = Recorded<EventRecord>;

export const EVENT_PROJECTION: Projection = {
  async apply(db, appended) {
    for (const row of rowsOf(appended)) await db.insertInto('trigger_events').values(row).execute();
  },

  async compare(db, whole) {
    const workflow = workflowOf(whole.stream);
    if (workflow === undefined) return {};
    const own = db.selectFrom('trigger_events').where('workflow', '=', workflow);
    const kept = await own
      .innerJoin('trigger_payloads as kept', 'kept.id', 'trigger_events.id')
      .select('kept.id')
      .execute();
    const recorded = new Map(whole.events.filter(isEventRecord).map(({ id, payloadHash }) => [id, payloadHash]));
    const hashes: { id: string; hash: string }[] = [];
    for (const { id } of kept) hashes.push({ id, hash: sha256((await payloadText(db, id)) ?? '') });
    return {
      trigger_events: [await own.selectAll().execute(), rowsOf(whole)],
      trigger_payloads: [hashes, kept.map(({ id }) => ({ id, hash: recorded.get(id) }))],
    };
  },
};

function rowsOf({ events, before }: StreamEvents): EventRow[] {
  return events.flatMap((event, index) => {
    if (!isEventRecord(event)) return [];
    const { id, workflow, at, source, key = null, outcome, replayOf } = event;
    const { run = null, overlap = null } = event.outcome === 'started' ? event : {};
    const arrivalMinute = outcome === 'repeat' || replayOf ? null : Math.floor(at / UNIT_MS.m);
    const record = JSON.stringify(event);
    return {
      id,
      workflow,
      position: before + index + 1,
      at,
      source,
      key,
      outcome,
      arrivalMinute,
      run,
      overlap,
      record,
    };
  });
}

export interface EventFilter {
  id?: string;
  workflow?: string | undefined;
  key?: string;
  run?: string;
  outcome?: Outcome | undefined;
  limit: number;
}

/** Newest first. */
export async function findEvents(db: Database, { limit, ...wanted }: EventFilter): Promise<StoredEvent[]> {
  let query = db.selectFrom('trigger_events').select('record').limit(limit);
  for (const column of ['id', 'workflow', 'key', 'run', 'outcome'] as const) {
    const value = wanted[column];
    if (value !== undefined) query = query.where(column, '=', value);
  }
  if (wanted.workflow === undefined) query = query.orderBy('at', 'desc');
  return (await query.orderBy('position', 'desc').execute()).map(({ record }) => JSON.parse(record));
}

/** How many events have come since a time and found their workflow paused. Without a workflow, it counts the fleet's. */
export async function countPausedEvents(db: Database, workflow: string | undefined, since: number): Promise<number> {
  let query = db.selectFrom('trigger_events').select(({ fn }) => fn.countAll<number>().as('events'));
  if (workflow !== undefined) query = query.where('workflow', '=', workflow);
  const { events } = await query.where('outcome', '=', 'paused').where('at', '>=', since).executeTakeFirstOrThrow();
  return Number(events);
}

/** The events that have a key, each with the run that it started, if any. */
export function eventsWithKey(db: Database, workflow: string, key: string): Promise<Pick<EventRow, 'id' | 'run'>[]> {
  const query = db.selectFrom('trigger_events').select(['id', 'run']);
  return query.where('workflow', '=', workflow).where('key', '=', key).execute();
}

/** The latest minutes in which a source had an event, as times, oldest first. */
export async function arrivalsOf(db: Database, workflow: string, source: string, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom('trigger_events')
    .select('arrivalMinute')
    .distinct()
    .where('workflow', '=', workflow)
    .where('source', '=', source)
    .where('arrivalMinute', 'is not', null)
    .orderBy('arrivalMinute', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ arrivalMinute }) => Number(arrivalMinute) * UNIT_MS.m).reverse();
}

/**
 * Saves the payload of an event that has just been recorded, and deletes the one that it pushes past the limit. Each
 * outcome has its own limit, so that a stream of unwanted events cannot push out one that was refused.
 */
export async function savePayload(db: Database, { id, workflow, outcome }: EventRecord, body: string): Promise<void> {
  await db.insertInto('trigger_payloads').values({ id, body }).execute();
  const pushedOut = db
    .selectFrom('trigger_events')
    .select('id')
    .where('workflow', '=', workflow)
    .where('outcome', '=', outcome)
    .orderBy('position', 'desc')
    .limit(1)
    .offset(TRIGGER_LIMITS.keptPayloads);
  await db.deleteFrom('trigger_payloads').where('id', 'in', pushedOut).execute();
}

/** Undefined if it is no longer kept, or is not what the journal recorded. */
export async function readPayload(db: Database, { id, payloadHash }: EventRecord): Promise<StoredPayload | undefined> {
  const text = await payloadText(db, id);
  return text !== undefined && sha256(text) === payloadHash ? decodeWithSpellings(text) : undefined;
}

export async function deletePayloadsBefore(db: Database, time: number): Promise<void> {
  const old = db.selectFrom('trigger_events').select('id').where('at', '<', time);
  await db.deleteFrom('trigger_payloads').where('id', 'in', old).execute();
}

async function payloadText(db: Database, id: string): Promise<string | undefined> {
  return (await db.selectFrom('trigger_payloads').select('body').where('id', '=', id).executeTakeFirst())?.body;
}

declare module '../../../host/store/tables.ts' {
  interface Tables {
    trigger_events: EventRow;
    trigger_payloads: { id: string; body: string };
  }
}
