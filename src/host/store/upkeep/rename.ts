import { type Rename, renamedIn } from '../../../core/journal/rename.ts';
import { runStream, workflowStream } from '../../../core/journal/streams.ts';
import { memoryId } from '../../../core/turns/memory.ts';
import { DECISIONS } from '../records/decisions.ts';
import { recall } from '../records/memory.ts';
import type { Writer } from '../store.ts';
import type { Database } from '../tables.ts';

/** The tables that are projected from a workflow's stream. */
const BY_STREAM = ['decisions', 'memory', 'trigger_keys'] as const;

/** The name that a workflow had before any rename. Undefined until a person has said whether it is new or renamed. */
export async function firstNameOf(db: Database, workflow: string): Promise<string | undefined> {
  return (await recall(db, 'first_name', memoryId.firstName(workflow)))?.name;
}

/** Removes the rows that were projected from a workflow's events. */
export async function clearProjections(db: Database, workflow: string): Promise<void> {
  for (const table of BY_STREAM) await db.deleteFrom(table).where('stream', '=', workflowStream(workflow)).execute();
}

/** Renames the workflow in the records of agents' unapproved writes, which are not projected from events. */
export async function moveAgentWrites(db: Database, rename: Rename): Promise<void> {
  for (const row of await db.selectFrom('agent_writes').selectAll().execute()) {
    const moved = renamedIn(row, rename);
    if (moved.record === row.record) continue;
    await db.deleteFrom('agent_writes').where('id', 'in', [row.id, moved.id]).execute();
    await db.insertInto('agent_writes').values(moved).execute();
  }
}

/** Rebuilds a run's decision rows from its events, after its workflow has been renamed. */
export async function reprojectDecisions(tx: Writer, run: string): Promise<void> {
  const stream = runStream(run);
  const { numDeletedRows } = await tx.db.deleteFrom('decisions').where('stream', '=', stream).executeTakeFirst();
  if (numDeletedRows > 0)
    await DECISIONS.apply(tx.db, { stream, events: await tx.events(stream), before: 0 }, undefined);
}
