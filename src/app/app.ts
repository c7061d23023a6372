import type { Clock } from '../core/time/clock.ts';
import { reviewRuns } from '../features/pulse/review/review-runs.ts';
import { Evidence } from '../host/evidence/evidence.ts';
import { unlessDiskFull } from '../host/files/disk.ts';
import { statOf } from '../host/files/files.ts';
import { refuseProblems } from '../host/project/definitions.ts';
import { Project } from '../host/project/project.ts';
import type { Environment } from '../host/project/secrets.ts';
import { type LoadedSettings, loadSettings } from '../host/project/settings.ts';
import type { Store } from '../host/store/store.ts';
import { tick } from '../runtime/engine/due.ts';
import { admit } from '../runtime/preflight/admit.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { openStore, type StoreOptions } from './open-store.ts';
import { purposeFor } from './purposes.ts';

export { explainHostError } from '../host/explain-error.ts';

/** What every operation takes. */
export interface App extends Runtime {
  close(): Promise<void>;
}

export interface AppOptions extends StoreOptions {
  environment?: Environment;
  clock?: Clock;
  /** Its text may quote an agent, a script or a file's name. */
  warn?: App['warn'];
}

export function findProject(cwd: string): Project {
  return Project.find(cwd);
}

/** Opens a project. With no scheduler alive, this is what settles overdue gates and reviews. */
export async function openApp(project: Project, options: AppOptions = {}): Promise<App> {
  const { environment = process.env } = options;
  const loaded = watchSettings(project);
  const app = appOn(project, await openStore(project, loaded(), { ...options, environment }), options, loaded);
  // What is due stays due, and a person with a full disk needs to be able to look around.
  await tick(app).catch(unlessDiskFull);
  await reviewRuns(app);
  return app;
}

export function appOn(
  project: Project,
  store: Store,
  { environment = process.env, clock, warn = (text) => void process.stderr.write(`${text}\n`) }: AppOptions = {},
  loaded = watchSettings(project),
): App {
  const app: App = {
    project,
    store,
    owners: store.backend.owners,
    clock: clock ?? store.backend.clock,
    environment,
    evidence: new Evidence(project.runsDir),
    settings() {
      const { settings, problems } = loaded();
      refuseProblems(problems);
      return settings;
    },
    warn,
    purpose: purposeFor,
    inspect: async (...attempt) => (await import('../features/pulse/inspect/inspect.ts')).inspect(...attempt),
    admit: (admission) => admit(app, admission),
    driving: new Set(),
    close: () => store.close(),
  };
  return app;
}

function watchSettings(project: Project): () => LoadedSettings {
  let known: (LoadedSettings & { stamp: string }) | undefined;
  return () => {
    const stats = statOf(project.settingsFile);
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    if (known?.stamp !== stamp) known = { stamp, ...loadSettings(project) };
    return known;
  };
}
