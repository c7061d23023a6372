import { messageOf } from '../../core/errors.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { definitionOf } from '../../core/runs/preflight-events.ts';
import type { RunCreated } from '../../core/runs/run-events.ts';
import { openSnapshot } from '../../host/project/workflows/snapshot.ts';
import { FolderBusy, settleFolder } from '../../host/staging/folder-lock.ts';
import type { DriveOptions, DriveResult } from '../engine/active-run.ts';
import type { Runtime } from '../runtime.ts';
import { recordBeforeBeginning } from './before-beginning.ts';
import type { ReadyRun } from './run-preflight.ts';

/**
 * Prepares an owned run for driving, however it was started. Runs its preflight if it has not begun, and finishes any
 * interrupted promotion in its workflow's folder. Returns a `DriveResult` if the run should not be driven now.
 */
export async function admit(
  runtime: Runtime,
  events: Recorded[],
  options: DriveOptions,
): Promise<ReadyRun | DriveResult> {
  const { run, workflow, ancestors } = events[0] as RunCreated;
  const given = events.some(({ type }) => type === 'run.preflighted') ? undefined : options.snapshot;
  let ready: ReadyRun | DriveResult;
  try {
    ready = { events, snapshot: given ?? openSnapshot(runtime, definitionOf(events)) };
  } catch (error) {
    // Without its definition the run cannot take a step. A cancellation must still end it, or it would stay active
    // forever.
    const result = await recordBeforeBeginning(runtime, run, [{ type: 'run.interrupted', reason: messageOf(error) }]);
    if (result) return result;
    throw error;
  }
  if (ancestors.length === 0 && !events.some(hasBegun) && (await needsPreflight(runtime, ready))) {
    ready = await (await import('./run-preflight.ts')).runPreflight(runtime, ready, options);
    if (typeof ready === 'string') return ready;
  }
  await settleOwnFolder(runtime, workflow, options.signal);
  return ready;
}

/** Finishes any interrupted promotion in the folder of a run's workflow. */
export async function settleOwnFolder(
  runtime: Runtime,
  workflow: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  await settleFolder(runtime, workflow, { signal }).catch((error) => {
    // The signal has aborted, so the engine will start nothing, and only record that the run was interrupted.
    if (!(error instanceof FolderBusy)) throw error;
  });
}

function hasBegun({ type }: Recorded): boolean {
  return type === 'run.began' || type === 'run.concluded';
}

async function needsPreflight(runtime: Runtime, { events, snapshot }: ReadyRun): Promise<boolean> {
  for (const { preflight } of runtime.features) if (await preflight?.isNeeded(runtime, events, snapshot)) return true;
  return false;
}
