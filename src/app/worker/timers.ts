import { nextTimerAfter } from '../../host/store/records/due.ts';
import { tick } from '../../runtime/engine/due.ts';
import { POLL_MS, startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';

/** Does due work at its time. A look at the store finds a new timer well before it is due, and then we sleep up to it. */
export function fireTimers(app: App, worker: WorkerContext, onTicked: () => void): WorkerLoop {
  const { store, clock } = app;
  return startLoop('timers', worker, async () => {
    const now = clock.now();
    if (await tick(app)) onTicked();
    return Math.min((await nextTimerAfter(store.db, now)) - clock.now(), POLL_MS);
  });
}
