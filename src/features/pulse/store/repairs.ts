import { workflowOf } from '../../../core/journal/streams.ts';
import { foldBy, type Projection } from '../../../host/store/projection.ts';
import type { Database } from '../../../host/store/tables.ts';
import { evolveRepair, isRepairEvent, type Repair } from '../model/repair.ts';

export interface RepairTables {
  /** `position` counts a workflow's repairs from 1. */
  repairs: { id: string; workflow: string; position: number; record: string };
}

export const REPAIRS: Projection = {
  async apply(db, { events }) {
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
  },

  async compare(db, { stream, events }) {
    const workflow = workflowOf(stream);
    if (workflow === undefined) return {};
    const repairs = foldBy(events.filter(isRepairEvent), ({ id }) => id, evolveRepair);
    return { repairs: [[await listRepairs(db, workflow)], [repairs.reverse()]] };
  },
};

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
