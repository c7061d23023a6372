import { mkdirSync } from 'node:fs';
import { refusal } from '../core/errors.ts';
import { PROJECT_STREAM } from '../core/journal/streams.ts';
import { keepReserve } from '../host/disk.ts';
import { statOf } from '../host/files.ts';
import { refuseProblems } from '../host/project/definitions.ts';
import type { Project } from '../host/project/project.ts';
import type { Environment } from '../host/project/secrets.ts';
import type { LoadedSettings } from '../host/project/settings.ts';
import { embedded, IN_MEMORY } from '../host/store/embedded.ts';
import { Store } from '../host/store/store.ts';

/** The store that the settings name. Without `create`, a project that has never run reads as empty and stays untouched. */
export async function openStore(
  project: Project,
  { settings, problems }: LoadedSettings,
  { create, environment }: { create?: boolean | undefined; environment: Environment },
): Promise<Store> {
  const hasFile = statOf(project.storeFile) !== undefined;
  if (settings.store === undefined) {
    // A slip in the settings must not be taken for a return to SQLite.
    if (statOf(project.presenceDir)) refuseProblems(problems);
    if (create) project.prepare();
    const store = await Store.open(embedded(create || hasFile ? project.storeFile : IN_MEMORY));
    if (create || hasFile) keepReserve(project.storeDir);
    return store;
  }
  const store = await openPostgres(project, environment, settings.store);
  if (!hasFile || (await store.head(PROJECT_STREAM)).seq > 0) return store;
  await store.close();
  throw refusal(
    'store_not_moved',
    `The Postgres store is empty, and this project has a history in ${project.shorten(project.storeFile)}.`,
    'Take it along with "countersign move", or rename that file to start afresh.',
  );
}

export async function openPostgres(project: Project, environment: Environment, secret: string): Promise<Store> {
  const { Postgres } = await import('../host/store/postgres/postgres.ts');
  const backend = await Postgres.open(project, environment, secret);
  const store = await Store.open(backend);
  project.prepare();
  mkdirSync(project.presenceDir, { recursive: true, mode: 0o700 });
  return store;
}
