import { mkdirSync, readdirSync } from 'node:fs';
import { refusal } from '../core/errors.ts';
import { PROJECT_STREAM } from '../core/journal/streams.ts';
import { count } from '../core/text/words.ts';
import { ensureReserve } from '../host/disk/disk.ts';
import { networkFileSystem } from '../host/disk/network-folder.ts';
import { isInside, statOf } from '../host/files/files.ts';
import { ATTEMPT_VARIABLE } from '../host/process/process-table.ts';
import type { Project } from '../host/project/project.ts';
import { type Environment, Secrets } from '../host/project/secrets.ts';
import type { LoadedSettings } from '../host/project/settings.ts';
import { refuseProblems } from '../host/project/workflows/definitions.ts';
import type { Backend } from '../host/store/backend.ts';
import { hasRuns } from '../host/store/journal/inspect.ts';
import { embedded, embeddedEvenIfFull, IN_MEMORY } from '../host/store/sqlite/embedded.ts';
import { Store } from '../host/store/store.ts';
import { PROJECTIONS } from './features.ts';
import { unknownRuns } from './upkeep/unknown-runs.ts';

export interface StoreOptions {
  /** Create the store if there is none. Otherwise a project that has never run reads as empty, and stays untouched. */
  create?: boolean | undefined;
  /** Open a store even if it has lost the project's history, to report on it. */
  evenIfLost?: boolean | undefined;
}

/** The store that the settings name. */
export async function openStore(
  project: Project,
  loaded: LoadedSettings,
  { create, evenIfLost, environment }: StoreOptions & { environment: Environment },
): Promise<Store> {
  refuseIfHidden(project, environment);
  const secret = loaded.settings.store;
  const backend =
    secret === undefined
      ? await openFile(project, loaded, create)
      : await connectPostgres(project, environment, secret);
  const store = await Store.open(backend, PROJECTIONS);
  try {
    if (secret !== undefined) await refuseIfNotMoved(project, store);
    if (!evenIfLost) await refuseIfLost(project, store);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function openFile(project: Project, { problems }: LoadedSettings, create: boolean | undefined): Promise<Backend> {
  // A slip in the settings must not be taken for a return to SQLite.
  if (statOf(project.presenceDir)) refuseProblems(problems);
  if (!create && !statOf(project.storeFile)) return embedded(IN_MEMORY);
  refuseNetworkFolder(project);
  if (create) project.prepare();
  // A command that creates may go on for days, and must not keep the store to itself for that long.
  const backend = create ? embedded(project.storeFile) : await embeddedEvenIfFull(project.storeFile);
  ensureReserve(project.storeDir);
  return backend;
}

/** SQLite's write-ahead log needs memory that all its users share, and our owners need locks that can be trusted. */
export function refuseNetworkFolder({ storeDir }: Project): void {
  const type = networkFileSystem(storeDir);
  if (!type) return;
  throw refusal(
    'store_on_network',
    `${storeDir} is on a network file system (${type}), where SQLite can corrupt its data.`,
    'Move the project to a local disk, or move .countersign there and leave a symbolic link to it. ' +
      'Or use Postgres: add store: { secret: DATABASE_URL } to countersign.yaml, and run "countersign move" if there is a history.',
  );
}

async function refuseIfNotMoved(project: Project, store: Store): Promise<void> {
  if (!statOf(project.storeFile) || (await store.head(PROJECT_STREAM)).seq > 0) return;
  throw refusal(
    'store_not_moved',
    `The Postgres store is empty, and this project has a history in ${project.shorten(project.storeFile)}.`,
    'Take it along with "countersign move", or rename .countersign to start afresh.',
  );
}

/** Starting afresh by accident would forget pauses, open decisions and what has been done once. */
async function refuseIfLost(project: Project, store: Store): Promise<void> {
  if (await hasRuns(store.db)) return;
  const { length } = await unknownRuns(project, store);
  if (length === 0) return;
  const { server } = store.backend;
  const runs = project.shorten(project.runsDir);
  const place = server ? `at ${server.label}` : `in ${project.shorten(project.storeFile)}`;
  throw refusal(
    'store_lost',
    `The store ${place} has no runs, but ${runs} has the evidence of ${count(length, 'run')}. It was deleted or emptied, or is the wrong one.`,
    `Check "store" in countersign.yaml, or put a backup in with "countersign restore FOLDER --force". To start afresh, move ${runs} aside.`,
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
  const { Address } = await import('../host/store/postgres/address.ts');
  const { requireNewerNode } = await import('../host/store/postgres/libraries.ts');
  const address = new Address(secret, new Secrets(project, environment).get(secret), environment);
  if (queue) requireNewerNode();
  const backend = await Postgres.open(project, address);
  project.prepare();
  mkdirSync(project.presenceDir, { recursive: true, mode: 0o700 });
  return backend;
}
