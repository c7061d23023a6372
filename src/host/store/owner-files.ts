import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../files/files.ts';
import type { Owners } from './backend.ts';

/** A newer file is never removed, because an owner creates its file a moment before it takes its lock. */
const SWEEP_AFTER_MS = 60_000;

/** Removes the files of owners that died without tidying up. */
export async function sweepOwnerFiles(folder: string, owners: Owners): Promise<void> {
  for (const owner of readdirSync(folder)) {
    const path = join(folder, owner);
    const isOld = Date.now() - (statOf(path)?.mtimeMs ?? Date.now()) > SWEEP_AFTER_MS;
    if (isOld && !(await owners.isAlive(owner))) rmSync(path, { force: true });
  }
}
