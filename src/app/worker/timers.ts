import { nextTimerAfter } from '../../host/store/records/due.ts';
import { tick } from '../../runtime/engine/due.ts';
import type { App } from '../app.ts';
import { type Duty, POLL_MS, type Shift, startDuty } from '../../runtime/feature/worker-loop.ts';

/** Does due work at its time. A look at the store finds a new timer well before it is due, and then we sleep up to it. */
export function keepTimers(app: App, shift: Shift, onTicked: () => void): Duty {
  const { store, clock } = app;
  return startDuty('timers', shift, async () => {
    const now = clock.now();
    if (await tick(app)) onTicked();
    return Math.min((await nextTimerAfter(store.db, now)) - clock.now(), POLL_MS);
  });
}
