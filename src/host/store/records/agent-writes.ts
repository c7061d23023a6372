import type { AgentWrite } from '../../../core/runs/agent-write.ts';
import type { Database } from '../tables.ts';

/**
 * The scope of a record that applies to every later run. Any other scope is a top-level run's id, and covers its
 * children.
 */
const PROJECT = 'project';

/** The records that apply to a top-level run or, without one, to any new run. */
export async function agentWritesFor(db: Database, topRun: string = PROJECT): Promise<AgentWrite[]> {
  const rows = await db.selectFrom('agent_writes').select('record').where('scope', 'in', [PROJECT, topRun]).execute();
  return rows.map(({ record }) => JSON.parse(record));
}

export async function saveAgentWrite(db: Database, write: AgentWrite): Promise<void> {
  const row = { id: idOf(write), scope: write.topRun ?? PROJECT, record: JSON.stringify(write) };
  await db
    .insertInto('agent_writes')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

/** Adds the list of its code to a record, unless the record has been replaced or approved since it was read. */
export async function saveCodeOf(db: Database, write: AgentWrite, code: string[]): Promise<void> {
  await db
    .updateTable('agent_writes')
    .set({ record: JSON.stringify({ ...write, code }) })
    .where('id', '=', idOf(write))
    .where('record', '=', JSON.stringify(write))
    .execute();
}

export async function deleteAgentWrite(db: Database, write: AgentWrite): Promise<void> {
  await db.deleteFrom('agent_writes').where('id', '=', idOf(write)).execute();
}

/** An agent's later write to a place replaces its earlier one. Each attempt that is still going on has its own record. */
function idOf({ topRun, agent, path, pending, ignored }: AgentWrite): string {
  return JSON.stringify([topRun, agent, path, pending?.attempt, ...(ignored ? ['ignored'] : [])]);
}
