import type { Recorded } from '../../../core/journal/events.ts';
import { runOf } from '../../../core/journal/streams.ts';
import { isLockEvent } from '../../../core/next/apply-waiting.ts';
import type { LockRequested } from '../../../core/waiting/events.ts';
import type { LockRequest } from '../../../core/waiting/lock-queue.ts';
import type { Projection } from '../projection.ts';
import type { Database } from '../tables.ts';

export interface LockRow extends Omit<LockRequest, 'inside'> {
  /** Its place in the queue. Requests that were recorded at the same moment may share one. */
  position: number;
  /** A JSON list. */
  inside: string;
  requestedAt: number;
}

export interface QueuedLock extends LockRequest {
  requestedAt: number;
  workflow: string;
  root: string;
}

/** The requests for locks that are held or waited for. */
export const LOCKS: Projection = {
  async apply(db, { stream, events }) {
    const run = runOf(stream);
    if (run === undefined) return;
    for (const event of events.filter(isLockEvent)) {
      const { type, path, at } = event;
      if (type === 'lock.requested') {
        const last = await db.selectFrom('locks').select(db.fn.max('position').as('position')).executeTakeFirst();
        await db
          .insertInto('locks')
          .values({ ...rowOf(run, event), position: (last?.position ?? 0) + 1 })
          .execute();
      } else if (type === 'lock.granted')
        await db.updateTable('locks').set({ grantedAt: at }).where('run', '=', run).where('path', '=', path).execute();
      else await db.deleteFrom('locks').where('run', '=', run).where('path', '=', path).execute();
    }
  },

  async compare(db, { stream, events }) {
    const run = runOf(stream);
    if (run === undefined) return {};
    const expected = new Map<string, Omit<LockRow, 'position'>>();
    for (const event of events.filter(isLockEvent)) {
      if (event.type === 'lock.requested') expected.set(event.path, rowOf(run, event));
      else if (event.type === 'lock.granted') Object.assign(expected.get(event.path) ?? {}, { grantedAt: event.at });
      else expected.delete(event.path);
    }
    const stored = await db.selectFrom('locks').selectAll().where('run', '=', run).execute();
    return { locks: [stored.map(({ position: _, ...row }) => row), [...expected.values()]] };
  },
};

function rowOf(
  run: string,
  { path, request, name, key, inside, at }: Recorded<LockRequested>,
): Omit<LockRow, 'position'> {
  return { run, path, request, name, key, inside: JSON.stringify(inside), requestedAt: at, grantedAt: null };
}

/** Every request that is held or waits, oldest first. */
export async function lockQueue(db: Database): Promise<QueuedLock[]> {
  return (await requests(db).execute()).map(parsed);
}

/**
 * The part of the queue that decides who is served next and whether there is a deadlock: the holders, the oldest request
 * for each lock, and the requests that may be inside another lock. It stays short however many items of a loop wait.
 */
export async function frontOfLockQueue(db: Database): Promise<QueuedLock[]> {
  const oldest = db.selectFrom('locks').select(db.fn.min('position').as('position')).groupBy('key');
  const front = requests(db).where((row) =>
    row.or([row('grantedAt', 'is not', null), row('inside', '!=', '[]'), row('locks.position', 'in', oldest)]),
  );
  return (await front.execute()).map(parsed);
}

function requests(db: Database) {
  return db
    .selectFrom('locks')
    .innerJoin('runs', 'runs.id', 'locks.run')
    .selectAll('locks')
    .select(['runs.workflow', 'runs.root'])
    .orderBy('locks.position')
    .orderBy('locks.run');
}

function parsed(row: LockRow & Pick<QueuedLock, 'workflow' | 'root'>): QueuedLock {
  return { ...row, inside: JSON.parse(row.inside) };
}
