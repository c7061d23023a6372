import { tick } from '../../runtime/due.ts';
import type { App } from '../app.ts';
import { type Duty, POLL_MS, type Shift, startDuty } from './duty.ts';

/** Does due work at its time. A look at the store finds a new timer well before it is due, and then we sleep up to it. */
export function keepTimers(app: App, shift: Shift, onTicked: () => void): Duty {
  const { store, clock } = app;
  const firstAfter = async (time: number): Promise<number> => {
    const query = store.db.selectFrom('due').select('at').where('at', '>', time).orderBy('at').limit(1);
    return (await query.executeTakeFirst())?.at ?? Infinity;
  };
  return startDuty('timers', shift, async () => {
    const now = clock.now();
    let next = await firstAfter(-1);
    if (next <= now) {
      await tick(app);
      onTicked();
      next = await firstAfter(now);
    }
    return Math.min(next - clock.now(), POLL_MS);
  });
}
