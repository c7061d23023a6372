import type { Writer } from '../store.ts';
import type { Database } from '../tables.ts';

/**
 * A turn's place in the queue for an agent. It lasts until the turn ends, and is valid only while its owner is alive.
 */
export interface Ticket {
  id: string;
  agent: string;
  position: number;
  owner: string;
}

export async function takeTicket(tx: Writer, given: Omit<Ticket, 'position'>): Promise<void> {
  await tx.lock(`tickets/${given.agent}`);
  const queue = await queueFor(tx.db, given.agent);
  if (queue.some(({ id }) => id === given.id)) return;
  await tx.db
    .insertInto('tickets')
    .values({ ...given, position: (queue.at(-1)?.position ?? 0) + 1 })
    .execute();
}

/** In order of arrival. */
export function queueFor(db: Database, agent: string): Promise<Ticket[]> {
  return db.selectFrom('tickets').selectAll().where('agent', '=', agent).orderBy('position').execute();
}

export async function dropTickets(tx: Writer, by: 'id' | 'owner', value: string): Promise<void> {
  await tx.db.deleteFrom('tickets').where(by, '=', value).execute();
}
