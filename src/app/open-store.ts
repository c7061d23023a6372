import { mkdirSync, readdirSync } from 'node:fs';
import { refusal } from '../core/errors.ts';
import { PROJECT_STREAM } from '../core/journal/streams.ts';
import { keepReserve } from '../host/disk.ts';
import { isInside, statOf } from '../host/files.ts';
import { ATTEMPT_VARIABLE } from '../host/process/process-table.ts';
import { refuseProblems } from '../host/project/definitions.ts';
import type { Project } from '../host/project/project.ts';
import { type Environment, Secrets } from '../host/project/secrets.ts';
import type { LoadedSettings } from '../host/project/settings.ts';
import type { Backend } from '../host/store/backend.ts';
import { embedded, IN_MEMORY } from '../host/store/embedded.ts';
import { Address } from '../host/store/postgres/address.ts';
import { requireNewerNode } from '../host/store/postgres/libraries.ts';
import { Store } from '../host/store/store.ts';

/** The store that the settings name. Without `create`, a project that has never run reads as empty and stays untouched. */
export async function openStore(
  project: Project,
  { settings, problems }: LoadedSettings,
  { create, environment }: { create?: boolean | undefined; environment: Environment },
): Promise<Store> {
  refuseIfHidden(project, environment);
  const hasFile = statOf(project.storeFile) !== undefined;
  if (settings.store === undefined) {
    // A slip in the settings must not be taken for a return to SQLite.
    if (statOf(project.presenceDir)) refuseProblems(problems);
    if (create) project.prepare();
    const store = await Store.open(embedded(create || hasFile ? project.storeFile : IN_MEMORY));
    if (create || hasFile) keepReserve(project.storeDir);
    return store;
  }
  const store = await Store.open(await connectPostgres(project, environment, settings.store));
  if (!hasFile || (await store.head(PROJECT_STREAM)).seq > 0) return store;
  await store.close();
  throw refusal(
    'store_not_moved',
    `The Postgres store is empty, and this project has a history in ${project.shorten(project.storeFile)}.`,
    'Take it along with "countersign move", or rename that file to start afresh.',
  );
}

/** To a sandboxed step the store is an empty folder, which would read as a project that has never run. */
function refuseIfHidden({ runsDir, storeDir }: Project, environment: Environment): void {
  const attempt = environment[ATTEMPT_VARIABLE];
  if (attempt && isInside(runsDir, attempt) && (!statOf(storeDir) || readdirSync(storeDir).length === 0))
    throw refusal(
      'from_step',
      "The sandbox hides the project's store from its steps.",
      'Do this from outside the run.',
    );
}

/** Connects to the database whose URL is in a secret. A caller that hands out no runs may say that it needs no queue. */
export async function connectPostgres(
  project: Project,
  environment: Environment,
  secret: string,
  { queue = true } = {},
): Promise<Backend> {
  const { Postgres } = await import('../host/store/postgres/postgres.ts');
  const address = new Address(secret, new Secrets(project, environment).get(secret), environment);
  if (queue) requireNewerNode();
  const backend = await Postgres.open(project, address);
  project.prepare();
  mkdirSync(project.presenceDir, { recursive: true, mode: 0o700 });
  return backend;
}
