import type { PurposeName } from '../core/runs/purpose.ts';
import { ORDINARY_RUN } from '../core/runs/purpose.ts';
import type { Clock } from '../core/time/clock.ts';
import { unlessDiskFull } from '../host/disk/disk.ts';
import { Evidence } from '../host/evidence/evidence.ts';
import { statOf } from '../host/files/files.ts';
import { Project } from '../host/project/project.ts';
import type { Environment } from '../host/project/secrets.ts';
import { type LoadedSettings, loadSettings } from '../host/project/settings.ts';
import { refuseProblems } from '../host/project/workflows/definitions.ts';
import type { Store } from '../host/store/store.ts';
import { tick } from '../runtime/engine/due.ts';
import type { Purpose } from '../runtime/purposes/purpose.ts';
import { WORKFLOW_PURPOSE } from '../runtime/purposes/workflow-purpose.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { EXTENSIONS, FEATURES } from './features.ts';
import { openStore, type StoreOptions } from './open-store.ts';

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
  return Project.find(cwd, EXTENSIONS);
}

/** Opens a project. With no worker alive, this is what settles overdue gates and features' due work. */
export async function openApp(project: Project, options: AppOptions = {}): Promise<App> {
  const { environment = process.env } = options;
  const loaded = watchSettings(project);
  const app = appOn(project, await openStore(project, loaded(), { ...options, environment }), options, loaded);
  // What is due stays due, and a person with a full disk needs to be able to look around.
  await tick(app).catch(unlessDiskFull);
  for (const feature of FEATURES) await feature.doDueWork?.(app);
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
    features: FEATURES,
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

async function purposeFor(name: PurposeName): Promise<Purpose> {
  if (name === ORDINARY_RUN) return WORKFLOW_PURPOSE;
  const kind = FEATURES.flatMap(({ sideRuns = [] }) => sideRuns).find((each) => each.name === name);
  if (!kind) throw new Error(`Nothing carries out a run whose purpose is "${name}".`);
  return kind.purpose();
}
