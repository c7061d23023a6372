import { workflowStream } from '../../../core/journal/streams.ts';
import type { Upkeep } from '../../../runtime/feature/upkeep.ts';
import { mergeSlots } from '../model/events.ts';
import { deletePayloadsBefore } from './events.ts';

export const TRIGGER_UPKEEP: Upkeep = {
  async clearRows(db, workflow) {
    for (const table of ['schedules', 'slots', 'trigger_events', 'backfills'] as const)
      await db.deleteFrom(table).where('workflow', '=', workflow).execute();
    await db.deleteFrom('pauses').where('stream', '=', workflowStream(workflow)).execute();
  },

  // Where both names have a row, the new name's is the later, and so it stays.
  async moveRows(db, { from, to }) {
    const sources = db.selectFrom('trigger_sources').select('source').where('workflow', '=', to);
    await db.deleteFrom('trigger_sources').where('workflow', '=', from).where('source', 'in', sources).execute();
    await db
      .deleteFrom('trigger_seen')
      .where('workflow', '=', from)
      .where(({ exists, selectFrom }) =>
        exists(
          selectFrom('trigger_seen as later')
            .select('later.key')
            .where('later.workflow', '=', to)
            .whereRef('later.source', '=', 'trigger_seen.source')
            .whereRef('later.key', '=', 'trigger_seen.key'),
        ),
      )
      .execute();
    for (const table of ['trigger_sources', 'trigger_seen'] as const)
      await db.updateTable(table).set({ workflow: to }).where('workflow', '=', from).execute();
  },

  mergeHistories: mergeSlots,

  // These name the ended runs whose followers have not started, and the polls whose lists have not been read.
  openRecords: async (db) => [
    ...(await db.selectFrom('due').select('subject as record').where('kind', '=', 'after').execute()),
    ...(await db.selectFrom('trigger_sources').select('record').execute()),
  ],

  prune: deletePayloadsBefore,
};
