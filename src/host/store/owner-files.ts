import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../files/files.ts';
import type { Owners } from './backend.ts';

/** A newer file is never removed, because an owner creates its file a moment before it takes its lock. */
const SWEEP_AFTER_MS = 60_000;

/** Removes the files of owners that died without tidying up. `self` is an owner that has just created its own. */
export async function sweepOwnerFiles(folder: string, self: string, owners: Owners): Promise<void> {
  // A shared folder's times come from another machine's clock, so they are compared only with each other.
  const now = statOf(join(folder, self))?.mtimeMs ?? 0;
  for (const owner of readdirSync(folder)) {
    const path = join(folder, owner);
    const isOld = now - (statOf(path)?.mtimeMs ?? now) > SWEEP_AFTER_MS;
    if (isOld && !(await owners.isAlive(owner))) rmSync(path, { force: true });
  }
}
