import { sha256 } from '../../../core/hash.ts';
import { decodeEvent } from '../../../core/journal/chain.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { countSuperseded } from '../../../core/journal/rename.ts';
import { workflowOf, workflowStream } from '../../../core/journal/streams.ts';
import { foldBy, type Projection } from '../../../host/store/projection.ts';
import type { Database } from '../../../host/store/tables.ts';
import {
  evolveFinding,
  type Finding,
  type FindingEvent,
  type FindingKey,
  type FindingStatus,
  isFindingEvent,
} from '../model/finding.ts';

export interface FindingRow {
  id: string;
  /** The hash of its workflow, step, rule and subject. */
  key: string;
  workflow: string;
  status: FindingStatus;
  openedAt: number;
  /** The whole finding, as JSON. */
  record: string;
}

function findingKey({ workflow, step, rule, subject }: FindingKey): string {
  return sha256(JSON.stringify([workflow, step, rule, subject]));
}

export const FINDINGS: Projection = {
  async apply(db, { events }) {
    for (const event of events.filter(isFindingEvent)) {
      const before = event.type === 'finding.opened' ? undefined : await findFinding(db, event.finding);
      const row = findingRow(evolveFinding(before, event));
      if (before) await db.updateTable('findings').set(row).where('id', '=', row.id).execute();
      else await db.insertInto('findings').values(row).execute();
    }
  },

  async compare(db, { stream, events }) {
    const workflow = workflowOf(stream);
    if (workflow === undefined) return {};
    const stored = await db.selectFrom('findings').selectAll().where('workflow', '=', workflow).execute();
    const findings = foldBy(events.filter(isFindingEvent), ({ finding }) => finding, evolveFinding);
    return { findings: [stored, findings.map(findingRow)] };
  },
};

function findingRow(finding: Finding): FindingRow {
  const { id, workflow, status, openedAt } = finding;
  return { id, key: findingKey(finding), workflow, status, openedAt, record: JSON.stringify(finding) };
}

export async function findFinding(db: Database, id: string): Promise<Finding | undefined> {
  const row = await db.selectFrom('findings').select('record').where('id', '=', id).executeTakeFirst();
  return row && JSON.parse(row.record);
}

export async function findFindingByKey(db: Database, key: FindingKey): Promise<Finding | undefined> {
  const row = await db.selectFrom('findings').select('record').where('key', '=', findingKey(key)).executeTakeFirst();
  return row && JSON.parse(row.record);
}

export interface FindingFilter {
  workflow?: string | undefined;
  status?: FindingStatus[] | undefined;
}

/** Newest first. */
export async function listFindings(db: Database, { workflow, status }: FindingFilter): Promise<Finding[]> {
  let query = db.selectFrom('findings').select('record').orderBy('openedAt', 'desc').orderBy('id');
  if (workflow !== undefined) query = query.where('workflow', '=', workflow);
  if (status) query = query.where('status', 'in', status);
  return (await query.execute()).map(({ record }) => JSON.parse(record));
}

/** The events that changed a finding's status, oldest first. */
export async function statusEvents(db: Database, { id, workflow }: Finding): Promise<Recorded<FindingEvent>[]> {
  const rows = await db
    .selectFrom('events')
    .select('body')
    .where('stream', '=', workflowStream(workflow))
    .where((where) => where('body', 'like', `%"${id}"%`).or('body', 'like', '%"workflow.renamed"%'))
    .where('body', 'not like', '%"type":"finding.seen"%')
    .orderBy('seq')
    .execute();
  const events = rows.map(({ body }) => decodeEvent(body));
  return events
    .slice(countSuperseded(events))
    .filter(isFindingEvent)
    .filter(({ finding }) => finding === id);
}
