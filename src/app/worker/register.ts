import { hostname } from 'node:os';
import { packageVersion } from '../../host/package.ts';
import { addWorker, hasWorker, removeWorker, type WorkerRow } from '../../host/store/records/workers.ts';
import { logError, startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';

const EVERY_MS = 10_000;

type Registration = Pick<WorkerRow, 'startedAt' | 'address'>;

export async function register({ store, owners }: App, facts: Registration): Promise<void> {
  const owner = await owners.self();
  if (await hasWorker(store.db, owner)) return;
  await addWorker(store, { owner, host: hostname(), pid: process.pid, version: packageVersion(), ...facts });
}

/** Keeps this process listed for as long as it takes work. In an outage, another worker may have struck it off. */
export function stayRegistered(app: App, worker: WorkerContext, facts: Registration): WorkerLoop {
  const { nudge, done } = startLoop('register', worker, () => register(app, facts).then(() => EVERY_MS));
  const leave = async (): Promise<void> => removeWorker(app.store, await app.owners.self());
  return { nudge, done: done.then(leave).catch((error) => logError(worker.log, 'register.error', error)) };
}
