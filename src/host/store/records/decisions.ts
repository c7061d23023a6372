import type { Decision } from '../../../core/decisions/decision.ts';
import { decisionId, evolveDecision, isDecisionEvent } from '../../../core/decisions/decision-events.ts';
import { nextReminderAt } from '../../../core/decisions/reminders.ts';
import { decodeWithSpellings, encodeWithSpellings } from '../../../core/json/spelling.ts';
import { foldBy, type Projection } from '../projection.ts';
import type { Database, Tables } from '../tables.ts';
import { clearDue, setDue } from './due.ts';

export const DECISIONS: Projection = {
  async apply(db, { stream, events }) {
    for (const event of events.filter(isDecisionEvent)) {
      const before = await findDecision(db, decisionId(event));
      const decision = evolveDecision(before, event);
      const row = decisionRow(stream, decision);
      if (before) await db.updateTable('decisions').set(row).where('id', '=', row.id).execute();
      else await db.insertInto('decisions').values(row).execute();

      const reminder = nextReminderAt(decision);
      if (reminder !== undefined) await setDue(db, { kind: 'reminder', subject: decision.id, at: reminder });
      else if (before && nextReminderAt(before) !== undefined) await clearDue(db, 'reminder', decision.id);
      if (decision.deadline === null) continue;
      if (decision.status === 'open')
        await setDue(db, { kind: 'deadline', subject: decision.id, at: decision.deadline });
      else await clearDue(db, 'deadline', decision.id);
    }
  },

  async compare(db, { stream, events }) {
    const stored = await db.selectFrom('decisions').selectAll().where('stream', '=', stream).execute();
    const decisions = foldBy(events.filter(isDecisionEvent), decisionId, evolveDecision);
    return { decisions: [stored, decisions.map((decision) => decisionRow(stream, decision))] };
  },
};

function decisionRow(stream: string, decision: Decision): Tables['decisions'] {
  const { id, workflow, run, status, openedAt } = decision;
  return { id, stream, workflow, run, status, openedAt, record: encodeWithSpellings(decision) };
}

export async function findDecision(db: Database, id: string): Promise<Decision | undefined> {
  const row = await db.selectFrom('decisions').select('record').where('id', '=', id).executeTakeFirst();
  return row && decodeWithSpellings<Decision>(row.record);
}

/** The open decisions that have a running timer, or a reminder to come. The one that is due first is first. */
export async function decisionsWith(db: Database, kind: 'deadline' | 'reminder'): Promise<Decision[]> {
  const rows = await db
    .selectFrom('due')
    .innerJoin('decisions', 'decisions.id', 'due.subject')
    .select('decisions.record')
    .where('due.kind', '=', kind)
    .orderBy('due.at')
    .execute();
  return rows.map(({ record }) => decodeWithSpellings<Decision>(record));
}

export interface DecisionFilter {
  status?: Decision['status'] | undefined;
  workflow?: string | undefined;
  run?: string;
  /**
   * The id of a top-level run. It selects the decisions of that run and all its descendants, which may be too many to
   * list.
   */
  root?: string;
  stream?: string;
}

/** Oldest first. */
export async function listDecisions(
  db: Database,
  { status, workflow, stream, run, root }: DecisionFilter,
): Promise<Decision[]> {
  let query = db.selectFrom('decisions').select('record').orderBy('openedAt');
  if (status) query = query.where('status', '=', status);
  if (workflow) query = query.where('workflow', '=', workflow);
  if (stream) query = query.where('stream', '=', stream);
  if (run) query = query.where('run', '=', run);
  if (root) query = query.where('run', 'in', db.selectFrom('runs').select('id').where('root', '=', root));
  const decisions: Decision[] = (await query.execute()).map(({ record }) => decodeWithSpellings<Decision>(record));
  return status === 'open' ? decisions.sort(inOrderOfAsking) : decisions;
}

/** Sorts by time and then by step path. Parallel branches can ask in the same millisecond, and their ids are random. */
export function inOrderOfAsking(a: Decision, b: Decision): number {
  const placeOf = ({ path }: Decision): string => path?.replace(/\d+/g, (digits) => digits.padStart(9, '0')) ?? '';
  const compare = (one: string, other: string): number => Number(one > other) - Number(one < other);
  return a.openedAt - b.openedAt || compare(placeOf(a), placeOf(b)) || compare(a.id, b.id);
}
