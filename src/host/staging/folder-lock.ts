import { setTimeout as delay } from 'node:timers/promises';
import { workflowStream } from '../../core/journal/streams.ts';
import type { PurposeName } from '../../core/runs/purpose.ts';
import { ORDINARY_RUN } from '../../core/runs/purpose.ts';
import { isDiskFull } from '../disk/disk.ts';
import { newId } from '../ids.ts';
import { compareStarts, listProcesses } from '../process/process-table.ts';
import { historyOf } from '../store/journal/history.ts';
import { type FolderLock, findPromotion, promotedWorkflows } from '../store/records/promotions.ts';
import { listRuns } from '../store/records/runs.ts';
import type { StoreReader } from '../store/store.ts';
import type { StagingHost } from './host.ts';

// A run's share in its workflow's folder is its own row in `runs`, which says "running", so it costs no commit.
// The run writes that row and then looks for a promotion's lock. A promotion writes its lock and then looks for runs.
// At least one of them sees the other, and it is the promotion that gives way.

const POLL_MS = 100;
/** How long a promotion waits for the runs that are working in the folder. */
const PATIENCE_MS = 30_000;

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

type Try<T> = { done: T } | { heldBy: string };

/** Waits out a promotion, or ends one that was cut off. For a run that is claimed, the folder then stays whole. */
export function settleFolder(host: StagingHost, workflow: string, wait: Wait = {}): Promise<void> {
  return keepTrying<void>(wait, async () => {
    const heldBy = await liveHolder(host, host.store, workflow, 'promotion');
    if (heldBy) return { heldBy };
    const isTorn = await findPromotion(host.store.db, workflow);
    return isTorn ? tryWithPromotionLock(host, workflow, async () => ({ done: undefined })) : { done: undefined };
  });
}

/** Does one staged change of each purpose at a time. Runs go on meanwhile, since it is done in a copy. */
export function withStagingLock<T>(
  host: StagingHost,
  workflow: string,
  mode: PurposeName,
  wait: Wait,
  work: () => Promise<T>,
): Promise<T> {
  return keepTrying(wait, () =>
    tryWithLock(host, { workflow, mode, holder: newId(mode) }, async () => {
      await settleFolder(host, workflow, { signal: wait.signal });
      return { done: await work() };
    }),
  );
}

/** Does a promotion's work while nothing runs in the folder. */
export function withPromotionLock<T>(
  host: StagingHost,
  workflow: string,
  wait: Wait,
  work: () => Promise<T>,
): Promise<T> {
  const began = host.clock.now();
  // A clock that is set back must not lengthen the wait.
  const isTooLong = (): boolean => Math.abs(host.clock.now() - began) > PATIENCE_MS;
  const attempt = async (): Promise<Try<T>> => {
    const heldBy = await runAtWork(host, workflow);
    return heldBy ? { heldBy } : { done: await work() };
  };
  return keepTrying(wait, () => tryWithPromotionLock(host, workflow, attempt), isTooLong);
}

/** Gives up a claimed run's share for as long as it only waits for staged changes, which would otherwise wait for it. */
export async function withoutRunLock<T>(
  host: StagingHost,
  workflow: string,
  run: string,
  work: () => Promise<T>,
): Promise<T> {
  const lock: FolderLock = { workflow, mode: 'outside', holder: run, owner: await host.owners.self() };
  await host.store.write(async ({ db }) => {
    await db.deleteFrom('folder_locks').where('holder', '=', run).execute();
    await db.insertInto('folder_locks').values(lock).execute();
  });
  return work().finally(() => unlock(host, lock));
}

async function keepTrying<T>(
  { signal, onWait }: Wait,
  attempt: () => Promise<Try<T>>,
  isTooLong = (): boolean => false,
): Promise<T> {
  for (let tries = 0; ; tries++) {
    const outcome = await attempt();
    if ('done' in outcome) return outcome.done;
    if (signal?.aborted || isTooLong()) throw new FolderBusy(outcome.heldBy);
    if (tries === 1) onWait?.(outcome.heldBy);
    await delay(POLL_MS * (0.5 + Math.random()), undefined, { signal }).catch(() => {});
  }
}

function tryWithPromotionLock<T>(host: StagingHost, workflow: string, work: () => Promise<Try<T>>): Promise<Try<T>> {
  return tryWithLock(host, { workflow, mode: 'promotion', holder: newId('promotion') }, async () => {
    await (await import('./promote.ts')).finishPromotion(host, workflow);
    return work();
  });
}

async function tryWithLock<T>(
  host: StagingHost,
  wanted: Omit<FolderLock, 'owner'>,
  work: () => Promise<Try<T>>,
): Promise<Try<T>> {
  const { workflow, mode } = wanted;
  const lock = { ...wanted, owner: await host.owners.self() };
  const heldBy = await host.store.write(async (tx) => {
    await tx.lock(workflowStream(workflow));
    const holder = await liveHolder(host, tx, workflow, mode);
    if (holder) return holder;
    await tx.db.deleteFrom('folder_locks').where('workflow', '=', workflow).where('mode', '=', mode).execute();
    await tx.db.insertInto('folder_locks').values(lock).execute();
    return undefined;
  });
  return heldBy ? { heldBy } : work().finally(() => unlock(host, lock));
}

function locksOn({ db }: StoreReader, workflow: string, mode: FolderLock['mode']): Promise<FolderLock[]> {
  return db.selectFrom('folder_locks').selectAll().where('workflow', '=', workflow).where('mode', '=', mode).execute();
}

async function liveHolder(
  { owners }: StagingHost,
  reader: StoreReader,
  workflow: string,
  mode: FolderLock['mode'],
): Promise<string | undefined> {
  for (const { holder, owner } of await locksOn(reader, workflow, mode)) if (await owners.isAlive(owner)) return holder;
  return undefined;
}

/** A run that is working in a workflow's folder, if there is one. */
export async function runAtWork({ store, owners }: StagingHost, workflow: string): Promise<string | undefined> {
  const running = await listRuns(store.db, { workflow, purpose: ORDINARY_RUN, status: ['running'] });
  const outside = await locksOn(store, workflow, 'outside');
  for (const { id, owner } of running) {
    if (outside.some((lock) => lock.holder === id && lock.owner === owner)) continue;
    if ((await owners.isAlive(owner)) || (await hasStrays(store, id))) return id;
  }
  return undefined;
}

/** Without a sandbox, a step outlives a runner that is killed, and goes on working in the folder. */
async function hasStrays(reader: StoreReader, run: string): Promise<boolean> {
  const { visits } = await historyOf(reader, run);
  const open = [...visits.values()].flatMap(({ attempts }) => attempts.filter(({ result }) => !result));
  return (open.length > 0 ? listProcesses() : []).some(({ pid, startedAt }) =>
    open.some(({ process }) => process?.pid === pid && compareStarts(process.startedAt, startedAt) === 0),
  );
}

async function unlock({ store }: StagingHost, { holder, owner }: FolderLock): Promise<void> {
  await store
    .write(({ db }) => db.deleteFrom('folder_locks').where('holder', '=', holder).where('owner', '=', owner).execute())
    .catch((error) => {
      // The row ends with this process anyway, and the work's own result says more than this would.
      if (!isDiskFull(error)) throw error;
    });
}

/** Ends every promotion that is under way or was cut off. */
export async function settleFolders(host: StagingHost): Promise<void> {
  for (const workflow of await promotedWorkflows(host.store.db)) await settleFolder(host, workflow);
}
