import { ENGINE } from '../core/journal/actor.ts';
import { clearDue, timersDueBy } from '../host/store/due.ts';
import { expireIfOverdue, lockDecision } from './decisions/record.ts';
import { lockFamily, moveRun } from './requests.ts';
import { type Runtime, stamp } from './runtime.ts';

/**
 * Does what has fallen due: defaults overdue gates, and wakes runs whose back-off is over. It starts no step, so
 * every command can call it. Several processes may tick at once; each row is acted on once.
 */
export async function tick(runtime: Runtime): Promise<void> {
  const { store, clock } = runtime;
  for (const { kind, subject } of await timersDueBy(store.db, clock.now())) {
    await store.write(async (tx) => {
      if (kind === 'deadline') {
        await expireIfOverdue(runtime, tx, await lockDecision(tx, subject));
        return;
      }
      await lockFamily(tx, subject);
      if (await clearDue(tx.db, kind, subject))
        await moveRun(runtime, tx, subject, [stamp(runtime, ENGINE, { type: 'run.woken' })]);
    });
  }
}
