import { ENGINE } from '../../core/access/actor.ts';
import { nextTimerEvent } from '../../core/decisions/gate-timer.ts';
import { readClock } from '../../core/time/clock.ts';
import { deadlineOf } from '../../core/waiting/deadline.ts';
import { decisionsWith } from '../../host/store/records/decisions.ts';
import { clearDue, wakesDueBy } from '../../host/store/records/due.ts';
import { parkedWaits } from '../../host/store/records/waits.ts';
import { expireIfOverdue, lockDecision } from '../decisions/record.ts';
import { remindOfDecisions } from '../decisions/remind.ts';
import { appendFromOutside, lockFamily } from '../runs/request-change.ts';
import { newEvent, type Runtime } from '../runtime.ts';
import { grantLocks } from '../waiting/grant-locks.ts';

/** Applies the default of overdue gates, wakes runs whose wait is over, and grants free locks. True if anything was due. */
export async function settleDue(runtime: Runtime): Promise<boolean> {
  const { store, clock } = runtime;
  // Check every running timer, and not only those that are due: if the clock was set back, none would appear due.
  const timed = await decisionsWith(store.db, 'deadline');
  const reading = timed.length > 0 ? readClock(clock) : undefined;
  const gates = timed.filter((decision) => reading && nextTimerEvent(decision, reading));
  for (const { id } of gates) await store.write(async (tx) => expireIfOverdue(runtime, tx, await lockDecision(tx, id)));

  const hasReminded = await remindOfDecisions(runtime);

  const wakes = new Set((await wakesDueBy(store.db, clock.now())).map(({ subject }) => subject));
  for (const run of await runsWithOverdueWaits(runtime)) wakes.add(run);
  for (const run of wakes) {
    await store.write(async (tx) => {
      await lockFamily(tx, run);
      if (await clearDue(tx.db, 'wake', run))
        await appendFromOutside(runtime, tx, run, [newEvent(runtime, ENGINE, { type: 'run.woken' })]);
    });
  }
  return (await grantLocks(runtime)) || hasReminded || gates.length + wakes.size > 0;
}

/** The parked runs whose `wait` step has lasted long enough, although a clock that was set back says otherwise. */
async function runsWithOverdueWaits({ store, clock }: Runtime): Promise<string[]> {
  const waits = await parkedWaits(store.db);
  const reading = waits.length > 0 ? readClock(clock) : undefined;
  return waits.filter((wait) => reading && deadlineOf(wait, reading) <= reading.now).map(({ run }) => run);
}
