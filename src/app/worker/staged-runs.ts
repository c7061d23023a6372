import type { RunStatus } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { FolderBusy, settleFolder, withStagingLock } from '../../host/staging/folder-lock.ts';
import { promotedWorkflows } from '../../host/store/records/promotions.ts';
import { findRun, listRuns } from '../../host/store/records/runs.ts';
import type { WorkerContext, WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import { startLoop } from '../../runtime/feature/worker-loop.ts';
import type { SideRunKind } from '../../runtime/purposes/purpose.ts';
import { isParked, stopSideRun } from '../../runtime/purposes/side-run.ts';
import type { App } from '../app.ts';

const EVERY_MS = 10_000;
const CUT_OFF = 'It was cut off.';
/** Whoever has the folder is alive, and clears up for itself. */
const NO_WAIT = { signal: AbortSignal.abort() };

type StagedRun = RunSummary & NonNullable<SideRunKind['staged']>;

/** Ends what a killed or interrupted staged change has left: a folder that is half new, and a run with its processes. */
export function clearLeftovers(app: App, worker: WorkerContext): WorkerLoop {
  return startLoop('leftovers', worker, async () => {
    const errors = await tryEach(await promotedWorkflows(app.store.db), (workflow) =>
      settleFolder(app, workflow, NO_WAIT),
    );
    errors.push(
      ...(await tryEach(await stagedRuns(app, ['running', 'queued']), async (run) => {
        if (isParked(run) || (await app.owners.isAlive(run.owner))) return;
        await withStagingLock(app, run.workflow, run.purpose, NO_WAIT, () => endCutOff(app, run, worker));
      })),
    );
    if (errors.length > 0) throw errors[0];
    return EVERY_MS;
  });
}

/** Goes on with the staged changes that parked, as at a usage limit, once their wait is over. */
export function resumeParked(app: App, worker: WorkerContext): WorkerLoop {
  const { signal, log } = worker;
  return startLoop('parked', worker, async () => {
    const errors = await tryEach((await stagedRuns(app, ['queued'])).filter(isParked), async (run) => {
      const { id, workflow, purpose } = run;
      if (signal.aborted) return;
      await run.resume(app, run, signal);
      if ((await findRun(app.store.db, id))?.status !== 'queued')
        log('info', 'run.resumed', `${workflow}: its ${purpose} in ${id} was resumed.`, { workflow, run: id });
    });
    if (errors.length > 0) throw errors[0];
    return EVERY_MS;
  });
}

async function endCutOff(app: App, run: StagedRun, { log }: WorkerContext): Promise<void> {
  const { id, workflow, purpose, status, epoch } = run;
  const now = await findRun(app.store.db, id);
  if (now?.status !== status || now.epoch !== epoch) return;
  await stopSideRun(app, id, CUT_OFF);
  await run.giveUp(app, run, CUT_OFF);
  log('warn', 'run.cut_off', `${workflow}: its ${purpose} in ${id} was cut off, and is ended.`, { workflow, run: id });
}

async function stagedRuns({ store, features }: App, status: RunStatus[]): Promise<StagedRun[]> {
  const runs: StagedRun[] = [];
  for (const { name, staged } of features.flatMap(({ sideRuns = [] }) => sideRuns))
    if (staged) for (const run of await listRuns(store.db, { status, purpose: name })) runs.push({ ...run, ...staged });
  return runs;
}

/** Gives the errors rather than throwing, so that one workflow's trouble delays no other. A busy folder is no error. */
async function tryEach<T>(items: T[], work: (item: T) => Promise<void>): Promise<unknown[]> {
  const errors: unknown[] = [];
  for (const item of items) await work(item).catch((error) => error instanceof FolderBusy || errors.push(error));
  return errors;
}
