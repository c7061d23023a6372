import { isDeepStrictEqual } from 'node:util';
import type { Recorded } from '../../core/journal/events.ts';
import { evolveRepair, isRepairEvent, type Repair } from '../../core/journal/repair.ts';
import { workflowOf } from '../../core/journal/streams.ts';
import type { Database } from './tables.ts';

export interface RepairTables {
  /** `position` counts a workflow's repairs from 1. */
  repairs: { id: string; workflow: string; position: number; record: string };
}

export async function projectRepairs(db: Database, events: Recorded[]): Promise<void> {
  for (const event of events.filter(isRepairEvent)) {
    const before = await findRepair(db, event.id);
    const { id, workflow, ...rest } = evolveRepair(before, event);
    const record = JSON.stringify({ id, workflow, ...rest });
    if (before) await db.updateTable('repairs').set({ record }).where('id', '=', id).execute();
    else
      await db
        .insertInto('repairs')
        .values({ id, workflow, record, position: (await listRepairs(db, workflow)).length + 1 })
        .execute();
  }
}

export async function findRepair(db: Database, id: string): Promise<Repair | undefined> {
  const row = await db.selectFrom('repairs').select('record').where('id', '=', id).executeTakeFirst();
  return row && JSON.parse(row.record);
}

/** Newest first. */
export async function listRepairs(db: Database, workflow: string): Promise<Repair[]> {
  const rows = await db
    .selectFrom('repairs')
    .select('record')
    .where('workflow', '=', workflow)
    .orderBy('position', 'desc')
    .execute();
  return rows.map(({ record }) => JSON.parse(record));
}

export async function repairFaults(db: Database, stream: string, events: Recorded[]): Promise<string[]> {
  const workflow = workflowOf(stream);
  const repairs = new Map<string, Repair>();
  for (const event of events.filter(isRepairEvent)) repairs.set(event.id, evolveRepair(repairs.get(event.id), event));
  const isSame =
    workflow === undefined || isDeepStrictEqual(await listRepairs(db, workflow), [...repairs.values()].reverse());
  return isSame ? [] : ['its rows in "repairs" do not match its events'];
}
