import { decodeEvent } from '../../../core/journal/chain.ts';
import { workflowOf, workflowStream } from '../../../core/journal/streams.ts';
import { foldBy, type Projection } from '../../../host/store/projection.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { Module } from '../model/finding.ts';
import { evolveReviewer, isReviewerEvent, type Reviewer } from '../model/review.ts';

export interface ReviewerRow {
  workflow: string;
  module: Module;
  record: string;
}

export const REVIEWERS: Projection = {
  async apply(db, { stream, events }) {
    const workflow = workflowOf(stream) ?? '';
    for (const event of events.filter(isReviewerEvent)) {
      const { module } = event;
      const record = JSON.stringify(evolveReviewer(await findReviewer(db, workflow, module), event));
      await db
        .insertInto('reviewers')
        .values({ workflow, module, record })
        .onConflict((conflict) => conflict.columns(['workflow', 'module']).doUpdateSet({ record }))
        .execute();
    }
  },

  async compare(db, { stream, events }) {
    const workflow = workflowOf(stream);
    if (workflow === undefined) return {};
    const stored = await db.selectFrom('reviewers').selectAll().where('workflow', '=', workflow).execute();
    const rows = foldBy(
      events.filter(isReviewerEvent),
      ({ module }) => module,
      (row: { record: Reviewer } | undefined, event) => ({
        workflow,
        module: event.module,
        record: evolveReviewer(row?.record, event),
      }),
    );
    return { reviewers: [stored, rows] };
  },
};

export async function findReviewer(db: Database, workflow: string, module: Module): Promise<Reviewer | undefined> {
  const query = db.selectFrom('reviewers').select('record').where('workflow', '=', workflow);
  const row = await query.where('module', '=', module).executeTakeFirst();
  return row && JSON.parse(row.record);
}

/** From the workflow's own stream, since `prune` removes the run itself. */
export async function firstRunAt(db: Database, workflow: string): Promise<number | undefined> {
  const query = db.selectFrom('events').select('body').where('stream', '=', workflowStream(workflow));
  const row = await query
    .where('body', 'like', '%"type":"workflow.run_added"%')
    .orderBy('seq')
    .limit(1)
    .executeTakeFirst();
  return row && decodeEvent(row.body).at;
}
