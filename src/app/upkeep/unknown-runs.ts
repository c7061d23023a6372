import { opendirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { STEPS_FOLDER } from '../../host/evidence/attempt-folder.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import type { StoreReader } from '../../host/store/store.ts';
import { runIds } from '../../host/store/upkeep/prune.ts';

/** Stands beside a run's folder from before its rows go until the folder has, so that a crash leaves nothing for good. */
export const PRUNING_SUFFIX = '.pruning';

const SAMPLED_RUNS = 500;

/** The runs that have evidence and are not in the store: it was emptied or replaced, or is an older copy. */
export async function unknownRuns({ runsDir }: Project, { db }: StoreReader): Promise<string[]> {
  const names = statOf(runsDir)?.isDirectory() ? readdirSync(runsDir) : [];
  if (names.length === 0) return [];
  const known = await runIds(db);
  const suspects = names.filter((run) => !known.has(run) && wasRecorded(runsDir, run));
  if (suspects.length === 0) return [];
  // Asked again, since one of them may have been recorded a moment ago, and another may be being pruned.
  const knownNow = await runIds(db);
  return suspects.filter(
    (run) => !knownNow.has(run) && !statOf(join(runsDir, run + PRUNING_SUFFIX)) && wasRecorded(runsDir, run),
  );
}

/**
 * Whether the store lacks the run of any of the first 500 folders, so that the cost does not grow with the history. Some
 * file systems list the oldest first, so a long history that has lost its latest runs may pass. `audit` finds those.
 */
export async function mayHaveUnknownRuns({ runsDir }: Project, { db }: StoreReader): Promise<boolean> {
  if (!statOf(runsDir)?.isDirectory()) return false;
  const names: string[] = [];
  const folder = opendirSync(runsDir);
  try {
    for (let entry = folder.readSync(); entry && names.length < SAMPLED_RUNS; entry = folder.readSync())
      names.push(entry.name);
  } finally {
    folder.closeSync();
  }
  if (names.length === 0) return false;
  const rows = await db.selectFrom('runs').select('id').where('id', 'in', names).execute();
  const known = new Set(rows.map(({ id }) => id));
  return names.some((run) => !known.has(run) && wasRecorded(runsDir, run));
}

/** A run's folder is made before the run is recorded, and its steps' folder only afterwards. */
function wasRecorded(runsDir: string, run: string): boolean {
  return statOf(join(runsDir, run, STEPS_FOLDER)) !== undefined;
}
