import { ENGINE } from '../../core/access/actor.ts';
import { nextTimerEvent } from '../../core/decisions/gate-timer.ts';
import { readClock } from '../../core/time/clock.ts';
import { decisionsWithDeadline } from '../../host/store/records/decisions.ts';
import { clearDue, wakesDueBy } from '../../host/store/records/due.ts';
import { expireIfOverdue, lockDecision } from '../decisions/record.ts';
import { appendFromOutside, lockFamily } from '../runs/request-change.ts';
import { newEvent, type Runtime } from '../runtime.ts';

/**
 * Applies the default of overdue gates, and wakes runs whose wait is over. It starts no step, so every command can call
 * it. Several processes may call it at once, and each item is still handled only once. Returns true if anything was
 * due.
 */
export async function tick(runtime: Runtime): Promise<boolean> {
  const { store, clock } = runtime;
  // Check every running timer, and not only those that are due: if the clock was set back, none would appear due.
  const timed = await decisionsWithDeadline(store.db);
  const reading = timed.length > 0 ? readClock(clock) : undefined;
  const gates = timed.filter((decision) => reading && nextTimerEvent(decision, reading));
  for (const { id } of gates) await store.write(async (tx) => expireIfOverdue(runtime, tx, await lockDecision(tx, id)));

  const wakes = await wakesDueBy(store.db, clock.now());
  for (const { subject: run } of wakes) {
    await store.write(async (tx) => {
      await lockFamily(tx, run);
      if (await clearDue(tx.db, 'wake', run))
        await appendFromOutside(runtime, tx, run, [newEvent(runtime, ENGINE, { type: 'run.woken' })]);
    });
  }
  return gates.length + wakes.length > 0;
}
