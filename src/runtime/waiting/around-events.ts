import type { Event } from '../../core/journal/events.ts';
import type { Visit } from '../../core/next/state.ts';
import { keptSignals } from '../../host/store/records/waits.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/** Does what must be done before the run's owner records some events: a lock is freed only when its processes are gone. */
export async function beforeRecording(run: ActiveRun, events: Event[]): Promise<void> {
  for (const event of events) {
    if (event.type !== 'lock.released') continue;
    const { endProcessesOf } = await import('./holder-processes.ts');
    await endProcessesOf(run, run.state.visits.get(event.path) as Visit);
  }
}

/** Gets an immediate reply where there is one, so that a run does not park for a free lock or a signal that it has. */
export async function afterRecording(run: ActiveRun, events: Event[]): Promise<void> {
  if (events.some(({ type }) => type === 'lock.requested' || type === 'lock.released')) {
    const { grantLocks } = await import('./grant-locks.ts');
    await run.ledger.commit();
    if (await grantLocks(run.runtime)) await run.ledger.commit();
  }
  if (events.some((event) => event.type === 'wait.started' && event.signal)) await takeKeptSignals(run);
}

export async function takeKeptSignals({ runtime, ledger, topRun }: ActiveRun): Promise<void> {
  await ledger.commit();
  if ((await keptSignals(runtime.store.db, topRun)).length === 0) return;
  const { deliverSignals } = await import('./deliver-signals.ts');
  await runtime.store.write((tx) => deliverSignals(runtime, tx, topRun));
  await ledger.commit();
}
