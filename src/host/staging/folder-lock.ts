import { setTimeout as delay } from 'node:timers/promises';
import { RunHistory } from '../../core/journal/run-history.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import { isDiskFull } from '../disk.ts';
import { newId } from '../ids.ts';
import { compareStarts, listProcesses } from '../process/process-table.ts';
import { type FolderLock, findPromotion } from '../store/promotions.ts';
import type { Writer } from '../store/store.ts';
import type { StagingHost } from './host.ts';

const POLL_MS = 100;
/** How long a promotion waits for the runs that are working in the folder. */
const PATIENCE_MS = 30_000;

/** What each way of holding a folder must wait for. Runs share it, and go on while a change is only being staged. */
const EXCLUDED_BY: Record<FolderLock['mode'], FolderLock['mode'][]> = {
  run: ['promotion'],
  staging: ['staging'],
  promotion: ['promotion', 'run'],
};

/** The folder was not had, because the wait was called off or was too long. `holder` is a run, if a run has it. */
export class FolderBusy extends Error {
  readonly holder: string;

  constructor(holder: string) {
    super(`The folder is in use by ${holder}.`);
    this.holder = holder;
  }
}

interface Wait {
  signal?: AbortSignal | undefined;
  /** Told once, if the folder cannot be had at once. */
  onWait?: ((holder: string) => void) | undefined;
}

/** Does a run's work with the folder wholly old or wholly new, and keeps it so. */
export async function sharingFolder<T>(
  host: StagingHost,
  { workflow, run }: { workflow: string; run: string },
  wait: Wait,
  work: () => Promise<T>,
): Promise<T> {
  for (;;) {
    const done = await holding(host, { workflow, holder: run, mode: 'run' }, wait, async (isTorn) =>
      isTorn ? undefined : { result: await work() },
    );
    if (done) return done.result;
    await settleFolder(host, workflow, wait);
  }
}

/** Does the work of one upgrade at a time, on a folder that no crash has left half promoted. */
export function stagingFolder<T>(host: StagingHost, workflow: string, wait: Wait, work: () => Promise<T>): Promise<T> {
  return holding(host, { workflow, holder: newId('staging'), mode: 'staging' }, wait, async (isTorn) => {
    if (isTorn) await settleFolder(host, workflow, wait);
    return work();
  });
}

/** Does a promotion's work while nothing runs in the folder. */
export function aloneInFolder<T>(host: StagingHost, workflow: string, wait: Wait, work: () => Promise<T>): Promise<T> {
  return holding(host, { workflow, holder: newId('promotion'), mode: 'promotion' }, wait, async (isTorn) => {
    if (isTorn) await (await import('./promote.ts')).finishPromotion(host, workflow);
    return work();
  });
}

/** Waits out a promotion that is under way, or ends one that was cut off. */
export async function settleFolder(host: StagingHost, workflow: string, { signal }: Wait = {}): Promise<void> {
  while (await findPromotion(host.store.db, workflow)) {
    // Whoever else is waiting may get there first, and then goes on to hold the folder for a whole run.
    await aloneInFolder(host, workflow, { signal: AbortSignal.abort() }, async () => {}).catch(async (error) => {
      if (!(error instanceof FolderBusy) || signal?.aborted) throw error;
      await delay(POLL_MS * Math.random());
    });
  }
}

async function holding<T>(
  host: StagingHost,
  wanted: Omit<FolderLock, 'owner'>,
  { signal, onWait }: Wait,
  work: (isTorn: boolean) => Promise<T>,
): Promise<T> {
  const lock = { ...wanted, owner: await host.owners.self() };
  const began = performance.now();
  for (let tries = 0; ; tries++) {
    const taken = await host.store.write((tx) => take(host, tx, lock));
    if ('isTorn' in taken) return work(taken.isTorn).finally(() => letGo(host, lock));
    const isTooLong = lock.mode === 'promotion' && performance.now() - began > PATIENCE_MS;
    if (isTooLong || signal?.aborted) throw new FolderBusy(taken.holder);
    if (tries === 0) onWait?.(taken.holder);
    await delay(POLL_MS, undefined, { signal }).catch(() => {});
  }
}

async function take(host: StagingHost, tx: Writer, lock: FolderLock): Promise<{ isTorn: boolean } | FolderLock> {
  await tx.lock(workflowStream(lock.workflow));
  const held = await tx.db.selectFrom('folder_locks').selectAll().where('workflow', '=', lock.workflow).execute();
  for (const other of held.filter(
    ({ mode, holder }) => holder === lock.holder || EXCLUDED_BY[lock.mode].includes(mode),
  )) {
    if (other.holder !== lock.holder && ((await host.owners.isAlive(other.owner)) || (await hasStrays(tx, other))))
      return other;
    await tx.db.deleteFrom('folder_locks').where('holder', '=', other.holder).execute();
  }
  await tx.db.insertInto('folder_locks').values(lock).execute();
  return { isTorn: (await findPromotion(tx.db, lock.workflow)) !== undefined };
}

/** Without a sandbox, a step outlives a runner that is killed, and goes on working in the folder. */
async function hasStrays(tx: Writer, { mode, holder }: FolderLock): Promise<boolean> {
  if (mode !== 'run') return false;
  const { visits } = new RunHistory(await tx.events(runStream(holder)));
  const open = [...visits.values()].flatMap(({ attempts }) => attempts.filter(({ result }) => !result));
  return listProcesses().some(({ pid, startedAt }) =>
    open.some(({ process }) => process?.pid === pid && compareStarts(process.startedAt, startedAt) === 0),
  );
}

async function letGo({ store }: StagingHost, { holder, owner }: FolderLock): Promise<void> {
  await store
    .write((tx) => tx.db.deleteFrom('folder_locks').where('holder', '=', holder).where('owner', '=', owner).execute())
    .catch((error) => {
      // The row ends with this process anyway, and the work's own result says more than this would.
      if (!isDiskFull(error)) throw error;
    });
}
