import { sql } from 'kysely';
import type { Recorded } from '../../../core/journal/events.ts';
import type { Rename } from '../../../core/journal/rename.ts';
import { runOf } from '../../../core/journal/streams.ts';
import type { PurposeName } from '../../../core/runs/purpose.ts';
import type { AttemptStarted } from '../../../core/runs/run-events.ts';
import type { RunSummary } from '../../../core/runs/run-summary.ts';
import type { Usage } from '../../../core/turns/trace.ts';
import type { Projection } from '../projection.ts';
import type { Database } from '../tables.ts';
import { findRun } from './runs.ts';

/** What one turn of an agent used. The row outlives its run, so that pruning does not make past spend look smaller. */
export interface TurnUsageRow {
  run: string;
  path: string;
  attempt: number;
  workflow: string;
  purpose: PurposeName;
  startedAt: number;
  /** These are null until the turn ends, and stay so if its agent does not report them. */
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
}

type Owner = Pick<RunSummary, 'id' | 'workflow' | 'purpose'>;
type Used = Pick<TurnUsageRow, 'inputTokens' | 'outputTokens' | 'costUsd'>;

/** The turns of one workflow and purpose that began in one quarter of an hour. No time zone splits such a period. */
export interface UsageTotal extends Used, Pick<TurnUsageRow, 'workflow' | 'purpose'> {
  startedAt: number;
  turns: number;
  pricedTurns: number;
}

const QUARTER_HOUR_MS = 900_000;
const RUNS_PER_QUERY = 500;

export const TURN_USAGE: Projection = {
  async apply(db, { stream, events }) {
    const id = runOf(stream);
    if (id === undefined) return;
    for (const event of events) {
      if (isTurnStart(event)) {
        const row = startedRow((await findRun(db, id)) as RunSummary, event);
        await db.insertInto('turn_usage').values(row).execute();
      } else if (event.type === 'attempt.finished' && event.usage) {
        const turn = db.updateTable('turn_usage').where('run', '=', id).where('path', '=', event.path);
        await turn.where('attempt', '=', event.attempt).set(usedBy(event.usage)).execute();
      }
    }
  },

  async compare(db, { stream, events }) {
    const run = await findRun(db, runOf(stream) ?? '');
    if (!run) return {};
    const stored = await db.selectFrom('turn_usage').selectAll().where('run', '=', run.id).execute();
    return { turn_usage: [stored, usageRows(run, events)] };
  },
};

/** The rows that all of a run's events make. */
export function usageRows(run: Owner, events: Recorded[]): TurnUsageRow[] {
  const rows = new Map<string, TurnUsageRow>();
  for (const event of events) {
    if (isTurnStart(event)) rows.set(`${event.attempt} ${event.path}`, startedRow(run, event));
    else if (event.type === 'attempt.finished')
      Object.assign(rows.get(`${event.attempt} ${event.path}`) ?? {}, usedBy(event.usage));
  }
  return [...rows.values()];
}

export function usageSince(db: Database, time: number): Promise<UsageTotal[]> {
  const period = sql<number>`"startedAt" / ${sql.lit(QUARTER_HOUR_MS)} * ${sql.lit(QUARTER_HOUR_MS)}`;
  return db
    .selectFrom('turn_usage')
    .select(({ fn }) => [
      'workflow',
      'purpose',
      period.as('startedAt'),
      fn.countAll<number>().as('turns'),
      fn.count<number>('costUsd').as('pricedTurns'),
      fn.sum<number | null>('inputTokens').as('inputTokens'),
      fn.sum<number | null>('outputTokens').as('outputTokens'),
      fn.sum<number | null>('costUsd').as('costUsd'),
    ])
    .where('startedAt', '>=', time)
    .groupBy(['workflow', 'purpose', period])
    .execute();
}

/** How many turns of some runs have no cost. */
export async function countUnpriced(db: Database, runs: string[]): Promise<number> {
  let total = 0;
  for (let from = 0; from < runs.length; from += RUNS_PER_QUERY) {
    const query = db.selectFrom('turn_usage').select('run').where('costUsd', 'is', null);
    total += (await query.where('run', 'in', runs.slice(from, from + RUNS_PER_QUERY)).execute()).length;
  }
  return total;
}

export async function moveTurnUsage(db: Database, { from, to }: Rename): Promise<void> {
  await db.updateTable('turn_usage').set({ workflow: to }).where('workflow', '=', from).execute();
}

function isTurnStart(event: Recorded): event is Recorded<AttemptStarted> {
  return event.type === 'attempt.started' && (event.agent !== undefined || event.attached !== undefined);
}

function startedRow({ id, workflow, purpose }: Owner, { path, attempt, at }: Recorded<AttemptStarted>): TurnUsageRow {
  return { run: id, path, attempt, workflow, purpose, startedAt: at, ...usedBy(undefined) };
}

function usedBy(usage: Usage | undefined): Used {
  const { inputTokens = null, outputTokens = null, costUsd = null } = usage ?? {};
  return { inputTokens, outputTokens, costUsd };
}
