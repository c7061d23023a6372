import type { RunSummary } from '../../core/runs/run-summary.ts';
import { listRepairs } from '../../features/pulse/store/repairs.ts';
import { findStanding } from '../../features/upgrades/store.ts';
import { FolderBusy, settleFolder, withStagingLock } from '../../host/staging/folder-lock.ts';
import { promotedWorkflows } from '../../host/store/records/promotions.ts';
import { findRun } from '../../host/store/records/runs.ts';
import { startLoop, type WorkerContext, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import { stopSideRun } from '../../runtime/purposes/side-run.ts';
import type { App } from '../app.ts';
import { isParked, stagedRuns } from './parked.ts';

const EVERY_MS = 10_000;
const CUT_OFF = 'It was cut off.';
/** Whoever has the folder is alive, and clears up for itself. */
const NO_WAIT = { signal: AbortSignal.abort() };

/**
 * Ends what a killed or interrupted upgrade or repair has left: a folder that is half new, and a run with its
 * processes. The upgrade is still owed, and the next trigger starts it afresh.
 */
export function clearLeftovers(app: App, worker: WorkerContext): WorkerLoop {
  const { store, owners } = app;
  return startLoop('leftovers', worker, async () => {
    const errors: unknown[] = [];
    const note = (error: unknown): unknown => error instanceof FolderBusy || errors.push(error);
    for (const workflow of await promotedWorkflows(store.db)) await settleFolder(app, workflow, NO_WAIT).catch(note);
    for (const run of await stagedRuns(app, ['running', 'queued'])) {
      const { workflow, purpose, owner } = run;
      if (!isParked(run) && !(await owners.isAlive(owner)))
        await withStagingLock(app, workflow, purpose, NO_WAIT, () => end(app, run, worker)).catch(note);
    }
    if (errors.length > 0) throw errors[0];
    return EVERY_MS;
  });
}

async function end(
  app: App,
  { id, workflow, purpose, status, epoch }: RunSummary,
  { log }: WorkerContext,
): Promise<void> {
  const now = await findRun(app.store.db, id);
  if (now?.status !== status || now.epoch !== epoch) return;
  await stopSideRun(app, id, CUT_OFF);
  if (purpose === 'repair') await failRepairs(app, workflow);
  else if ((await findStanding(app.store.db, workflow)).attempt === id) {
    const { dropAttempt } = await import('../../features/upgrades/attempt/attempt.ts');
    await dropAttempt({ runtime: app, workflow, trigger: null }, id);
  }
  log('warn', 'run.cut_off', `${workflow}: its ${purpose} in ${id} was cut off, and is ended.`, { workflow, run: id });
}

/** The run that was cut off may be a repair's trial, so this goes by the repairs. With the lock held, none is at work. */
async function failRepairs(app: App, workflow: string): Promise<void> {
  const { failRepair } = await import('../../features/pulse/repair/record.ts');
  for (const repair of await listRepairs(app.store.db, workflow)) {
    if (repair.status !== 'working') continue;
    const run = await findRun(app.store.db, repair.id);
    if (!run || !isParked(run)) await failRepair(app, repair, CUT_OFF);
  }
}
