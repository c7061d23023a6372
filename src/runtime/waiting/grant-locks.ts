import { ENGINE } from '../../core/access/actor.ts';
import type { LockReply } from '../../core/waiting/events.ts';
import { nextReply, visitId } from '../../core/waiting/lock-queue.ts';
import { frontOfLockQueue } from '../../host/store/records/locks.ts';
import { appendFromOutside, lockFamily } from '../runs/request-change.ts';
import { newEvent, type Runtime } from '../runtime.ts';

/**
 * Grants the locks that are free, and breaks deadlocks. Any process may call this at any time, so a crash between a
 * release and the next grant strands nobody. Returns true if it found anything to do.
 */
export async function grantLocks(runtime: Runtime): Promise<boolean> {
  const { store } = runtime;
  let wasDue = false;
  for (; nextReply(await frontOfLockQueue(store.db)); wasDue = true) {
    await store.write(async (tx) => {
      // Every reply is written under this one lock, which is what keeps two requests from both being granted.
      await tx.lock('locks');
      const chosen = nextReply(await frontOfLockQueue(tx.db));
      if (!chosen) return;
      await lockFamily(tx, chosen.to.run);
      // Its run may have withdrawn the request before we had that run's stream.
      const { to, error } = nextReply(await frontOfLockQueue(tx.db)) ?? {};
      if (!to || visitId(to) !== visitId(chosen.to)) return;
      const { path, request } = to;
      const reply: LockReply = error
        ? { type: 'lock.refused', path, request, error }
        : { type: 'lock.granted', path, request };
      await appendFromOutside(runtime, tx, to.run, [newEvent(runtime, ENGINE, reply)]);
    });
  }
  return wasDue;
}
