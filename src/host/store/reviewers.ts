import { isDeepStrictEqual } from 'node:util';
import { decodeEvent } from '../../core/journal/chain.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { MODULES, type Module } from '../../core/journal/finding.ts';
import { evolveReviewer, isReviewerEvent, type Reviewer } from '../../core/journal/review.ts';
import { workflowOf, workflowStream } from '../../core/journal/streams.ts';
import type { Database } from './tables.ts';

export interface ReviewerRow {
  workflow: string;
  module: Module;
  record: string;
}

export async function projectReviewers(db: Database, stream: string, events: Recorded[]): Promise<void> {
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
}

export async function reviewerFaults(db: Database, stream: string, events: Recorded[]): Promise<string[]> {
  const workflow = workflowOf(stream);
  const faults: string[] = [];
  if (workflow === undefined) return faults;
  for (const module of MODULES) {
    const own = events.filter(isReviewerEvent).filter((event) => event.module === module);
    const expected = own.reduce<Reviewer | undefined>(evolveReviewer, undefined);
    const row = await findReviewer(db, workflow, module);
    if (!isDeepStrictEqual(row, expected && JSON.parse(JSON.stringify(expected))))
      faults.push(`the row of ${module} in "reviewers" does not match its events`);
  }
  return faults;
}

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
