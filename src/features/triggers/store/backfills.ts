import type { Recorded } from '../../../core/journal/events.ts';
import { workflowOf } from '../../../core/journal/streams.ts';
import type { Projection } from '../../../host/store/projection.ts';
import type { Overlap } from '../model/overlap.ts';

/** A run that someone asked for, for a past slot. The slot's own outcome stays as it was. */
interface BackfillQueued {
  type: 'backfill.queued';
  schedule: string;
  slot: number;
  run: string;
  overlap: Overlap;
  variant: string;
}

type BackfillRow = Pick<BackfillQueued, 'run' | 'overlap' | 'variant'> & { workflow: string };

export const BACKFILL_PROJECTION: Projection = {
  async apply(db, { stream, events }) {
    for (const row of rowsOf(stream, events)) await db.insertInto('backfills').values(row).execute();
  },

  async compare(db, { stream, events }) {
    const workflow = workflowOf(stream);
    if (workflow === undefined) return {};
    const stored = await db.selectFrom('backfills').selectAll().where('workflow', '=', workflow).execute();
    return { backfills: [stored, rowsOf(stream, events)] };
  },
};

function rowsOf(stream: string, events: Recorded[]): BackfillRow[] {
  return events
    .filter((event) => event.type === 'backfill.queued')
    .map(({ run, overlap, variant }) => ({ workflow: workflowOf(stream) ?? '', run, overlap, variant }));
}

declare module '../../../core/journal/events.ts' {
  interface EventsByTopic {
    backfills: BackfillQueued;
  }
}

declare module '../../../host/store/tables.ts' {
  interface Tables {
    backfills: BackfillRow;
  }
}
