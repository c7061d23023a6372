import { timerOf } from '../../core/decisions/decision.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { firstWake } from '../../host/store/records/due.ts';
import { lockQueue } from '../../host/store/records/locks.ts';
import { openWaits } from '../../host/store/records/waits.ts';
import { liveWorkers } from '../../host/store/records/workers.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { grantLocks } from '../../runtime/waiting/grant-locks.ts';
import { freeAbandonedLocks } from '../../runtime/waiting/holder-processes.ts';
import type { App } from '../app.ts';

// A worker takes up every run that can move. With no worker, each command must drive the runs that get its locks.

const NEAR_MS = 60_000;

/**
 * Gives a top-level run that holds a lock and can go on, and that no process is carrying on. On the way, it frees the
 * locks of any holder that was killed or interrupted, if another run waits for one of them.
 */
export async function findUnattendedHolder(app: App, skipped: ReadonlySet<string>): Promise<string | undefined> {
  const { store, owners } = app;
  const queue = await lockQueue(store.db);
  if (queue.length === 0 || (await liveWorkers(store.db, owners)).length > 0) return undefined;
  const holders = queue.filter(({ grantedAt, root }) => grantedAt !== null && !skipped.has(root));
  for (const root of new Set(holders.map((holder) => holder.root))) {
    const run = await readRun(store, root);
    if (run.status === 'waiting' || (await owners.isAlive(run.owner))) continue;
    const wasCutShort = run.status === 'running' || run.error !== null;
    if (!wasCutShort && !isSideRun(run)) return root;
    const keys = new Set(holders.filter((holder) => holder.root === root).map(({ key }) => key));
    if (!wasCutShort || !queue.some((request) => request.root !== root && keys.has(request.key))) continue;
    await freeAbandonedLocks(app, run);
    await grantLocks(app);
    return findUnattendedHolder(app, new Set([...skipped, root]));
  }
  return undefined;
}

export async function waitsForLock({ store }: App, root: string): Promise<boolean> {
  return (await lockQueue(store.db)).some((request) => request.root === root && request.grantedAt === null);
}

/** Whether a parked run will go on with no answer or signal from anyone: at a time, or when another run frees a lock. */
export async function willGoOnByItself(app: App, root: string): Promise<boolean> {
  const queue = await lockQueue(app.store.db);
  const roots = new Set([root]);
  for (const id of roots) {
    if ((await readRun(app.store, id)).status !== 'waiting' || (await hasTimer(app, id))) return true;
    const wanted = new Set(queue.filter((it) => it.root === id && it.grantedAt === null).map(({ key }) => key));
    for (const key of wanted) {
      const holder = queue.find((it) => it.key === key && it.grantedAt !== null);
      if (!holder) return true;
      roots.add(holder.root);
    }
  }
  // The queue was read before the runs, so a lock may have changed hands in between.
  return JSON.stringify(await lockQueue(app.store.db)) !== JSON.stringify(queue);
}

/** Whether a run is due to wake within a minute, or has woken already. */
export async function wakesSoon({ store, clock }: App, root: string): Promise<boolean> {
  const wake = (await firstWake(store.db, root)) ?? Infinity;
  return wake - clock.now() <= NEAR_MS || (await readRun(store, root)).status !== 'waiting';
}

/** The timeout of a wait for a signal is not how that wait is expected to end, so it counts only when it is near. */
async function hasTimer({ store, clock }: App, root: string): Promise<boolean> {
  const open = await listDecisions(store.db, { root, status: 'open' });
  if (open.some((decision) => decision.path !== null && timerOf(decision))) return true;
  const wake = await firstWake(store.db, root);
  if (wake === undefined) return false;
  if (wake - clock.now() <= NEAR_MS) return true;
  const waits = await openWaits(store.db, root);
  return waits.some(({ signal }) => !signal) || !waits.some(({ until }) => until === wake);
}
