import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../files/files.ts';
import type { Owners } from '../backend.ts';

/** An owner's file is made a moment before its lock is taken, so a younger one is never swept. */
const SWEEP_AFTER_MS = 60_000;

/** Removes the files of owners that died without tidying up. */
export async function sweepOwnerFiles(folder: string, owners: Owners): Promise<void> {
  for (const owner of readdirSync(folder)) {
    const path = join(folder, owner);
    const isOld = Date.now() - (statOf(path)?.mtimeMs ?? Date.now()) > SWEEP_AFTER_MS;
    if (isOld && !(await owners.isAlive(owner))) rmSync(path, { force: true });
  }
}
