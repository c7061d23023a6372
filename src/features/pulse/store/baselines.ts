import { runOf } from '../../../core/journal/streams.ts';
import { isSideRun, runsOwnSteps } from '../../../core/runs/purpose.ts';
import { creationsOf } from '../../../host/store/lists/pages.ts';
import type { Projection } from '../../../host/store/projection.ts';
import { setDue } from '../../../host/store/records/due.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import type { Database } from '../../../host/store/tables.ts';
import type { Learning } from '../drift/judge/learning.ts';
import { PULSE_LIMITS } from '../model/limits.ts';

const ROWS_PER_STATEMENT = 500;
/** Each workflow has one row with this series, which says how far Pulse has got with learning it. */
export const LEARNING_SERIES = 'learning';

/** What Pulse has learnt of one history. It belongs to the workflow, and outlives the runs that it was learnt from. */
export interface BaselineRow {
  workflow: string;
  series: string;
  /** The number of faults in the baseline. */
  holds: number;
  changedAt: number;
  record: string;
}

export interface PendingReview {
  run: string;
  workflow: string;
}

/** The records of some series. With `withFaulty`, also those of every other series that has a fault. */
export async function readBaselines(
  db: Database,
  workflow: string,
  series: string[],
  { withFaulty }: { withFaulty: boolean },
): Promise<Map<string, string>> {
  const query = db.selectFrom('baselines').select(['series', 'record']).where('workflow', '=', workflow);
  const rows = withFaulty ? await query.where('holds', '>', 0).execute() : [];
  for (const batch of batchesOf(series)) rows.push(...(await query.where('series', 'in', batch).execute()));
  return new Map(rows.map((row) => [row.series, row.record]));
}

/** The workflows that Pulse was still learning at their latest review. */
export async function readLearning(db: Database): Promise<Map<string, Learning>> {
  const query = db.selectFrom('baselines').select(['workflow', 'record']).where('series', '=', LEARNING_SERIES);
  const rows = await query.where('record', '!=', 'null').execute();
  return new Map(rows.map(({ workflow, record }) => [workflow, JSON.parse(record)]));
}

/** Saves some rows. Past the limit, the rows that have gone longest without a change are deleted. */
export async function writeBaselines(
  db: Database,
  workflow: string,
  rows: BaselineRow[],
  { mayGrow }: { mayGrow: boolean },
): Promise<void> {
  for (const batch of batchesOf(rows)) {
    await db
      .insertInto('baselines')
      .values(batch)
      .onConflict((conflict) =>
        conflict.columns(['workflow', 'series']).doUpdateSet(({ ref }) => ({
          holds: ref('excluded.holds'),
          changedAt: ref('excluded.changedAt'),
          record: ref('excluded.record'),
        })),
      )
      .execute();
  }
  if (!mayGrow) return;
  const surplus = db
    .selectFrom('baselines')
    .select('series')
    .where('workflow', '=', workflow)
    .orderBy('changedAt', 'desc')
    .limit(PULSE_LIMITS.baselines)
    .offset(PULSE_LIMITS.baselines);
  await db.deleteFrom('baselines').where('workflow', '=', workflow).where('series', 'in', surplus).execute();
}

/** The runs that have ended or parked and are not yet reviewed, in the order that they did. */
export function pendingReviews(db: Database): Promise<PendingReview[]> {
  return db
    .selectFrom('due')
    .innerJoin('runs', 'runs.id', 'due.subject')
    .select(['runs.id as run', 'runs.workflow'])
    .where('due.kind', '=', 'review')
    .orderBy('due.at')
    .orderBy('runs.position')
    .execute();
}

function batchesOf<T>(items: T[]): T[][] {
  const batches = Math.ceil(items.length / ROWS_PER_STATEMENT);
  return Array.from({ length: batches }, (_, i) => items.slice(i * ROWS_PER_STATEMENT, (i + 1) * ROWS_PER_STATEMENT));
}

/** Makes a review due for each of a workflow's own runs that ends or parks. */
export const DUE_REVIEWS: Projection = {
  async apply(db, { stream, events }) {
    const rested = events.findLast(({ type }) => type === 'run.waiting' || type === 'run.finished');
    const run = rested && (await findRun(db, runOf(stream) ?? ''));
    const created = run && (isSideRun(run) ? (await creationsOf(db, [run.id])).get(run.id) : run);
    if (run && created && runsOwnSteps(created)) await setDue(db, { kind: 'review', subject: run.id, at: rested.at });
  },
};
