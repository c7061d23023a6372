import { execFile } from 'node:child_process';
import { CHECKOUTS_FOLDER } from '../../core/checkout/folder.ts';
import { messageOf } from '../../core/errors.ts';
import { memoize } from '../../core/memoize.ts';
import { removeTree, statOf } from '../../host/files/files.ts';
import type { ActiveRun } from '../engine/active-run.ts';

const usesCheckouts = memoize((snapshot: ActiveRun['snapshot']): boolean =>
  [...snapshot.values()].some(({ workflow }) => [...workflow.all.values()].some(({ kind }) => kind === 'checkout')),
);

/** Whether a run, or any run in its family, can have a checkout. */
export function mayHaveCheckouts({ snapshot }: ActiveRun): boolean {
  return usesCheckouts(snapshot);
}

/** The folder that has the working trees of a run and of the other runs in its family. */
export function checkoutsFolder(run: ActiveRun): string {
  return run.runtime.evidence.path(run.topRun, CHECKOUTS_FOLDER);
}

/**
 * Removes the working trees of a top-level run that is about to be recorded as succeeded. Doing this first means that a
 * crash cannot leave them behind.
 */
export async function removeCheckouts(run: ActiveRun): Promise<void> {
  if (run.state.created.ancestors.length > 0 || !statOf(checkoutsFolder(run))) return;
  // `rm` takes a fraction of Node's time on a large tree. It leaves read-only folders, which `removeTree` then unlocks.
  await new Promise((done) => execFile('/bin/rm', ['-rf', '--', checkoutsFolder(run)], done));
  await removeTree(checkoutsFolder(run)).catch((error) =>
    run.runtime.warn(`${run.id}: its checkouts stay until it is pruned. ${messageOf(error)}`),
  );
}
