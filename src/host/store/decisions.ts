import { isDeepStrictEqual } from 'node:util';
import { type Decision, decisionId, evolveDecision, isDecisionEvent } from '../../core/journal/decision.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { tryParseJson } from '../../core/json.ts';
import { clearDue, setDue } from './due.ts';
import type { Database, Tables } from './tables.ts';

export async function projectDecisions(db: Database, stream: string, events: Recorded[]): Promise<void> {
  for (const event of events.filter(isDecisionEvent)) {
    const before = await findDecision(db, decisionId(event));
    const decision = evolveDecision(before, event);
    const row = decisionRow(stream, decision);
    if (before) await db.updateTable('decisions').set(row).where('id', '=', row.id).execute();
    else await db.insertInto('decisions').values(row).execute();

    if (decision.deadline === null) continue;
    if (decision.status === 'open') await setDue(db, { kind: 'deadline', subject: decision.id, at: decision.deadline });
    else await clearDue(db, 'deadline', decision.id);
  }
}

function decisionRow(stream: string, decision: Decision): Tables['decisions'] {
  const { id, workflow, run, status, openedAt } = decision;
  return { id, stream, workflow, run, status, openedAt, record: JSON.stringify(decision) };
}

/** Where a stream's rows differ from its events, in any column, or have no events behind them. */
export async function decisionFaults(db: Database, stream: string, events: Recorded[]): Promise<string[]> {
  const decisions = new Map<string, Decision>();
  for (const event of events.filter(isDecisionEvent))
    decisions.set(decisionId(event), evolveDecision(decisions.get(decisionId(event)), event));
  const stored = await db.selectFrom('decisions').selectAll().where('stream', '=', stream).execute();
  const rows = new Map(stored.map((row) => [row.id, { ...row, record: tryParseJson(row.record) }]));
  return [...new Set([...decisions.keys(), ...rows.keys()])].flatMap((id) => {
    const decision = decisions.get(id);
    const isSame = decision && isDeepStrictEqual(rows.get(id), { ...decisionRow(stream, decision), record: decision });
    return isSame ? [] : [`the row of ${id} in "decisions" does not match its events`];
  });
}

export async function findDecision(db: Database, id: string): Promise<Decision | undefined> {
  const row = await db.selectFrom('decisions').select('record').where('id', '=', id).executeTakeFirst();
  return row && JSON.parse(row.record);
}

export interface DecisionFilter {
  status?: Decision['status'] | undefined;
  workflow?: string | undefined;
  runs?: string[];
  stream?: string;
}

/** Oldest first. */
export async function listDecisions(
  db: Database,
  { status, workflow, stream, runs }: DecisionFilter,
): Promise<Decision[]> {
  let query = db.selectFrom('decisions').select('record').orderBy('openedAt');
  if (status) query = query.where('status', '=', status);
  if (workflow) query = query.where('workflow', '=', workflow);
  if (stream) query = query.where('stream', '=', stream);
  if (runs) query = query.where('run', 'in', runs);
  return (await query.execute()).map(({ record }) => JSON.parse(record));
}
