import { count, formatBytes } from '../../core/text/words.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { loadSettings } from '../../host/project/settings.ts';
import type { DatabaseServer } from '../../host/store/backend.ts';
import { type App, openApp } from '../app.ts';
import { refuseNetworkFolder } from '../open-store.ts';
import type { Diagnosis } from './doctor.ts';
import { sharedFolder } from './shared-folder.ts';

const OLDEST_POSTGRES = 14;

/** The checks of whichever store the project has, by name. */
export function storeProbes(project: Project): Record<string, () => Promise<Diagnosis>> {
  const probe = (check: (app: App) => Promise<Diagnosis>) => async (): Promise<Diagnosis> => {
    const app = await openApp(project);
    return check(app).finally(() => app.close());
  };
  const store = probe((app) => (app.store.backend.server ? postgres(app.store.backend.server) : sqlite(app)));
  if (loadSettings(project).settings.store === undefined) return { store };
  const unchecked: Diagnosis = { status: 'warning', message: 'Not checked, since the store does not open.' };
  return { store, sharing: () => probe(sharing)().catch(() => unchecked) };
}

async function sqlite({ project, store }: App): Promise<Diagnosis> {
  refuseNetworkFolder(project);
  const [fault] = await store.backend.faults();
  if (fault) return { status: 'error', message: `The store is damaged: ${fault}`, hint: 'Restore it from a backup.' };
  const stats = statOf(project.storeDir);
  if (!stats) return { status: 'ok', message: 'SQLite works. The first run creates the store.' };
  const message = `SQLite, ${formatBytes(statOf(project.storeFile)?.size ?? 0)}, at ${project.shorten(project.storeFile)}`;
  return stats.mode & 0o077
    ? { status: 'warning', message: `${message}. Other users can open it.`, hint: `Run: chmod 700 ${project.storeDir}` }
    : { status: 'ok', message };
}

async function postgres(server: DatabaseServer): Promise<Diagnosis> {
  const { server_version = '', ...durability } = await server.settings('server_version', 'fsync', 'synchronous_commit');
  const message = `Postgres ${server_version.split(' ')[0]} at ${server.label}`;
  if (Number.parseInt(server_version, 10) < OLDEST_POSTGRES)
    return { status: 'error', message, hint: `Use Postgres ${OLDEST_POSTGRES} or later.` };
  const off = Object.keys(durability).find((name) => durability[name] === 'off');
  return off
    ? { status: 'warning', message: `${message}. With ${off} off, a crash can lose answers.`, hint: 'Turn it on.' }
    : { status: 'ok', message };
}

async function sharing(app: App): Promise<Diagnosis> {
  const { others, fault } = await sharedFolder(app);
  if (fault) return { status: 'error', message: fault.message, hint: fault.hint };
  return {
    status: 'ok',
    message:
      others > 0
        ? `This folder is shared with ${count(others, 'other owner')} of runs.`
        : 'No other process is at work. Start a worker on another machine, and check again.',
  };
}
