import { ENGINE } from '../../core/access/actor.ts';
import { CountersignError } from '../../core/errors.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { findRun } from '../../host/store/records/runs.ts';
import type { StoreReader, Writer } from '../../host/store/store.ts';
import { whyStillQueued } from '../runs/queue.ts';
import { newEvent, type Runtime } from '../runtime.ts';
import type { DriveResult } from './active-run.ts';

/** `taken_over` means that the previous owner died while it was running, and may have left processes behind. */
type OwnershipResult = 'claimed' | 'taken_over' | 'ended' | 'owned_elsewhere';

export async function readRun(reader: StoreReader, id: string): Promise<RunSummary> {
  const run = await findRun(reader.db, id);
  if (!run) throw new CountersignError('not_found', `There is no run ${id}.`);
  return run;
}

/**
 * Makes this process the run's only owner, and increases the run's epoch. A child run can always be taken, because only
 * its parent's owner drives it.
 */
export async function takeOwnership(runtime: Runtime, id: string): Promise<OwnershipResult> {
  const owner = await runtime.owners.self();
  const run = await readRun(runtime.store, id);
  return runtime.store.write(async (tx) => {
    await lockWithWorkflow(tx, run);
    return takeOwnershipIn(runtime, tx, id, owner);
  });
}

/** Locks a run's stream, after its workflow's. */
export async function lockWithWorkflow(
  tx: Writer,
  { workflow, id }: Pick<RunSummary, 'workflow' | 'id'>,
): Promise<void> {
  await tx.lock(workflowStream(workflow));
  await tx.lock(runStream(id));
}

/**
 * `takeOwnership` inside a transaction. Call `lockWithWorkflow` first, so that if two runs may not overlap, only one of
 * them is taken.
 */
export async function takeOwnershipIn(
  runtime: Runtime,
  tx: Writer,
  id: string,
  owner: string,
): Promise<OwnershipResult> {
  const { owners } = runtime;
  const run = await readRun(tx, id);
  if (isEnded(run.status)) return 'ended';
  if (run.owner === owner && run.status === 'running') return 'claimed';
  if (run.parent === null && run.owner !== owner && (await owners.isAlive(run.owner))) return 'owned_elsewhere';
  if (await whyStillQueued(runtime, tx, run)) {
    if (run.owner === owner) await tx.append(runStream(id), [newEvent(runtime, ENGINE, { type: 'run.released' })]);
    return 'owned_elsewhere';
  }
  const claimed = { type: 'run.claimed', owner, epoch: run.epoch + 1, root: runtime.project.root } as const;
  await tx.append(runStream(id), [newEvent(runtime, ENGINE, claimed)]);
  return run.status === 'running' ? 'taken_over' : 'claimed';
}

/**
 * Gives up ownership of a waiting run. Returns false if the run has been woken meanwhile: the process that woke it saw
 * a live owner and left the run alone, so the caller must keep driving it.
 */
export async function release(runtime: Runtime, id: string): Promise<boolean> {
  const self = await runtime.owners.self();
  return runtime.store.write(async (tx) => {
    await tx.lock(runStream(id));
    const { status, owner } = await readRun(tx, id);
    if (owner !== self) return true;
    if (status === 'waiting') await tx.append(runStream(id), [newEvent(runtime, ENGINE, { type: 'run.released' })]);
    return status === 'waiting';
  });
}

/** Drives a run until it ends or waits, and releases it if it waits. */
export async function driveAndRelease(
  runtime: Runtime,
  id: string,
  drive: () => Promise<DriveResult>,
): Promise<DriveResult> {
  for (;;) {
    const result = await drive();
    if (result !== 'waiting' || (await release(runtime, id))) return result;
  }
}
