import { workflowOf } from '../../../core/journal/streams.ts';
import type { PurposeName } from '../../../core/runs/purpose.ts';
import { evolvePromotion, isPromotionEvent, type Promotion } from '../../../core/staging/promotion.ts';
import type { Projection } from '../projection.ts';
import type { Database } from '../tables.ts';

/** A lock on a workflow's folder. It is not in the journal, and is valid only while its owner is alive. */
export interface FolderLock {
  /**
   * In the mode `outside`, this is the run's id. In the mode `request`, which locks only one request, it is that
   * request's key.
   */
  holder: string;
  workflow: string;
  mode: 'outside' | 'promotion' | 'request' | PurposeName;
  owner: string;
}

export interface StagingTables {
  folder_locks: FolderLock;
  /** Only those that have not ended. */
  promotions: { workflow: string; record: string };
}

export const PROMOTIONS: Projection = {
  async apply(db, { events }) {
    for (const event of events.filter(isPromotionEvent)) {
      const { workflow } = event;
      const open = evolvePromotion(await findPromotion(db, workflow), event);
      await db.deleteFrom('promotions').where('workflow', '=', workflow).execute();
      if (open)
        await db
          .insertInto('promotions')
          .values({ workflow, record: JSON.stringify(open) })
          .execute();
    }
  },

  async compare(db, { stream, events }) {
    const workflow = workflowOf(stream);
    if (workflow === undefined) return {};
    const open = events.filter(isPromotionEvent).reduce<Promotion | undefined>(evolvePromotion, undefined);
    return { promotions: [[await findPromotion(db, workflow)], [open]] };
  },
};

export async function findPromotion(db: Database, workflow: string): Promise<Promotion | undefined> {
  const row = await db.selectFrom('promotions').select('record').where('workflow', '=', workflow).executeTakeFirst();
  return row && JSON.parse(row.record);
}

/** The workflows whose folders are being promoted into, or were when a runner died. */
export async function promotedWorkflows(db: Database): Promise<string[]> {
  return (await db.selectFrom('promotions').select('workflow').execute()).map(({ workflow }) => workflow);
}
