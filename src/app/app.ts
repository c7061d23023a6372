import type { Clock } from '../core/clock.ts';
import type { Settings } from '../core/definition/settings.ts';
import { systemClock } from '../host/clock.ts';
import { keepReserve } from '../host/disk.ts';
import { Evidence } from '../host/evidence/evidence.ts';
import { statOf } from '../host/files.ts';
import { refuseProblems } from '../host/project/definitions.ts';
import { Project } from '../host/project/project.ts';
import type { Environment } from '../host/project/secrets.ts';
import { type LoadedSettings, loadSettings } from '../host/project/settings.ts';
import { Owners } from '../host/store/owners.ts';
import { Store } from '../host/store/store.ts';
import { tick } from '../runtime/due.ts';
import type { Runtime } from '../runtime/runtime.ts';

export { explainHostError } from '../host/store/sqlite.ts';

/** What every operation takes. */
export interface App extends Runtime {
  close(): Promise<void>;
}

export interface AppOptions {
  /** Create the store if there is none. Otherwise a project that has never run reads as empty, and stays untouched. */
  create?: boolean;
  environment?: Environment;
  clock?: Clock;
}

export function findProject(cwd: string): Project {
  return Project.find(cwd);
}

/** Opens a project. With no scheduler alive, this is what settles overdue gates. */
export async function openApp(
  project: Project,
  { create, environment = process.env, clock = systemClock }: AppOptions = {},
): Promise<App> {
  const isSaved = create || statOf(project.storeFile) !== undefined;
  if (create) project.prepare();
  const store = await Store.open(isSaved ? project.storeFile : ':memory:');
  if (isSaved) keepReserve(project.storeDir);
  const owners = new Owners(project.storeDir);
  const app: App = {
    project,
    store,
    owners,
    clock,
    environment,
    evidence: new Evidence(project.runsDir),
    settings: watchSettings(project),
    warn: (text) => void process.stderr.write(`${text}\n`),
    driving: new Set(),
    async close() {
      owners.close();
      await store.close();
    },
  };
  await tick(app);
  return app;
}

function watchSettings(project: Project): () => Settings {
  let known: (LoadedSettings & { stamp: string }) | undefined;
  return () => {
    const stats = statOf(project.settingsFile);
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    if (known?.stamp !== stamp) known = { stamp, ...loadSettings(project) };
    refuseProblems(known.problems);
    return known.settings;
  };
}
