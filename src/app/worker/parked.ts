import type { RunStatus } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { FolderBusy } from '../../host/staging/folder-lock.ts';
import { findRun, listRuns } from '../../host/store/records/runs.ts';
import { startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';

const EVERY_MS = 10_000;

type StagedRun = RunSummary & { purpose: 'upgrade' | 'repair' };

/** Whether a run waits, or has been woken. One that was interrupted is queued too, and has an error. */
export function isParked({ status, error }: RunSummary): boolean {
  return status === 'waiting' || (status === 'queued' && error === null);
}

/** The runs of upgrades and repairs that have one of these statuses. */
export async function stagedRuns({ store }: App, status: RunStatus[]): Promise<StagedRun[]> {
  const runs: StagedRun[] = [];
  for (const purpose of ['upgrade', 'repair'] as const)
    for (const run of await listRuns(store.db, { status, purpose })) runs.push({ ...run, purpose });
  return runs;
}

/** Goes on with the `upgrade` and `repair` commands that parked, as at a usage limit, once their wait is over. */
export function resumeParked(app: App, worker: WorkerContext): WorkerLoop {
  return startLoop('parked', worker, async () => {
    const errors: unknown[] = [];
    for (const run of (await stagedRuns(app, ['queued'])).filter(isParked)) {
      if (worker.signal.aborted) break;
      await resume(app, run, worker).catch((error) => error instanceof FolderBusy || errors.push(error));
    }
    if (errors.length > 0) throw errors[0];
    return EVERY_MS;
  });
}

async function resume(app: App, { id, workflow, purpose }: StagedRun, { signal, log }: WorkerContext): Promise<void> {
  if (purpose === 'repair')
    await (await import('../../features/pulse/operations/repair.ts')).resumeRepair(app, workflow, id, signal);
  else await (await import('../../features/upgrades/operations/upgrade.ts')).resumeUpgrade(app, workflow, id, signal);
  if ((await findRun(app.store.db, id))?.status !== 'queued')
    log('info', 'run.resumed', `${workflow}: its ${purpose} in ${id} was carried on.`, { workflow, run: id });
}
