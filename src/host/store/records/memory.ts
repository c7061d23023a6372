import type { Recorded } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { isMemoryEvent, type Memory, memoryAfter } from '../../../core/turns/memory.ts';
import type { Projection } from '../projection.ts';
import type { Database } from '../tables.ts';

export interface MemoryRow {
  id: string;
  stream: string;
  kind: Memory['kind'];
  /** The sequence number of the event that set it. */
  seq: number;
  /** The whole entry, as JSON. */
  record: string;
}

type Of<K> = Extract<Memory, { kind: K }>;

export const MEMORY: Projection = {
  async apply(db, { stream, events, before }) {
    for (const [id, row] of rowsAfter(stream, events, before)) {
      await db.deleteFrom('memory').where('id', '=', id).execute();
      if (row) await db.insertInto('memory').values(row).execute();
    }
  },

  async compare(db, { stream, events, before }) {
    const stored = await db.selectFrom('memory').selectAll().where('stream', '=', stream).execute();
    return { memory: [stored, [...rowsAfter(stream, events, before).values()].filter(Boolean)] };
  },
};

function rowsAfter(stream: string, events: Recorded[], before: number): Map<string, MemoryRow | undefined> {
  const rows = new Map<string, MemoryRow | undefined>();
  for (const [index, event] of events.entries()) {
    if (!isMemoryEvent(event)) continue;
    const [id, entry] = memoryAfter(event);
    rows.set(id, entry && { id, stream, kind: entry.kind, seq: before + index + 1, record: JSON.stringify(entry) });
  }
  return rows;
}

export async function recall<K extends Memory['kind']>(db: Database, kind: K, id: string): Promise<Of<K> | undefined> {
  const query = db
    .selectFrom('memory')
    .select('record')
    .where('id', '=', id)
    .where('kind', '=', kind as Memory['kind']);
  const row = await query.executeTakeFirst();
  return row && JSON.parse(row.record);
}

/** A workflow's entries of one kind, newest first. */
export async function recallAll<K extends Memory['kind']>(db: Database, kind: K, workflow: string): Promise<Of<K>[]> {
  const rows = await db
    .selectFrom('memory')
    .select('record')
    .where('stream', '=', workflowStream(workflow))
    .where('kind', '=', kind as Memory['kind'])
    .orderBy('seq', 'desc')
    .execute();
  return rows.map(({ record }) => JSON.parse(record));
}

/** The ids of a workflow's learnings, decisions and other records that no prompt may carry. */
export async function retractedIds(db: Database, workflow: string): Promise<Set<string>> {
  return new Set((await recallAll(db, 'retraction', workflow)).map(({ subject }) => subject));
}
