import { mkdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CountersignError } from '../../core/errors.ts';
import { statOf, sync } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { refuseProblems } from '../../host/project/workflows/definitions.ts';
import { embedded } from '../../host/store/sqlite/embedded.ts';
import { Store } from '../../host/store/store.ts';
import { dump, load } from '../../host/store/upkeep/dump.ts';
import { appOn } from '../app.ts';
import { PROJECTIONS } from '../features.ts';
import { connectPostgres } from '../open-store.ts';
import { type Audit, audit } from './audit.ts';
import { refuseWhileOwned, sqliteFiles } from './sqlite-file.ts';

export interface Moved {
  /** How many rows each table has. */
  rows: Record<string, number>;
  /** Where the SQLite file is kept. */
  kept: string;
  audit: Audit;
}

/** Copies a project's SQLite store into the empty Postgres that its settings name, and audits the copy. */
export async function move(project: Project): Promise<Moved> {
  const { settings, problems } = loadSettings(project);
  refuseProblems(problems);
  if (!settings.store) {
    const hint = 'Add store: { secret: DATABASE_URL } to it, and put the URL in that secret.';
    throw new CountersignError('usage', 'countersign.yaml names no store to move to.', { hint });
  }
  if (!statOf(project.storeFile))
    throw new CountersignError('not_found', `There is no ${project.shorten(project.storeFile)} to move.`);
  await refuseWhileOwned(project);

  // It hands out no runs, so it works on the Node that the SQLite binding was built for, however old.
  const to = await Store.open(
    await connectPostgres(project, process.env, settings.store, { queue: false }),
    PROJECTIONS,
  );
  try {
    const from = await Store.open(embedded(project.storeFile), PROJECTIONS);
    const rows = await load(to.backend, dump(from.backend)).finally(() => from.close());
    const kept = join(project.storeDir, `moved-${to.backend.clock.now()}`);
    mkdirSync(kept);
    for (const file of sqliteFiles(project)) renameSync(file, join(kept, basename(file)));
    sync(project.storeDir);
    return { rows, kept, audit: await audit(appOn(project, to)) };
  } finally {
    await to.close();
  }
}
