import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { removeTree } from '../../../host/files/files.ts';
import { Project } from '../../../host/project/project.ts';
import { type Snapshot, takeSnapshot } from '../../../host/project/workflows/snapshot.ts';
import { embedded, IN_MEMORY } from '../../../host/store/sqlite/embedded.ts';
import { Store } from '../../../host/store/store.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Suite } from '../runner/suite.ts';
import { copyProject, type SharedFiles } from './copy-project.ts';

const OWNER = 'test';

/** What tests need of the real project. Its store is left out, so that nothing a test does can be recorded there. */
export type TestHost = Pick<Runtime, 'project' | 'environment' | 'features' | 'warn'>;

/** A temporary project with copies of a workflow and its children, and a store in memory. */
export interface Scratch extends SharedFiles {
  project: Project;
  store: Store;
  snapshot: Snapshot;
  /** Set once a test may have changed a file or left a run unfinished. The next test then gets a new one. */
  isUsed: boolean;
  remove(): Promise<void>;
}

export function temporaryFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), 'countersign-test-run-')));
}

export async function openScratch({ host, folders, loader, names }: Suite): Promise<Scratch> {
  const project = new Project(temporaryFolder(), host.project.extensions);
  try {
    const shared = await copyProject(host.project, project, folders);
    project.prepare();
    mkdirSync(project.storeDir);
    const definitions = [...loader.definitions].map(([name, definition]) => ({
      ...definition,
      file: project.shorten(join(project.workflowsDir, name, basename(definition.file))),
    }));
    const snapshot = await takeSnapshot(project, definitions);
    // A test never reaches a checkout's remote, so it needs no login for it.
    for (const { step } of names.all) if (step.kind === 'checkout') step.secrets = {};
    // No other process can open this store, so its owner needs no lock.
    const owners = { self: async () => OWNER, isAlive: async (owner: string | null) => owner === OWNER };
    const store = await Store.open({ ...embedded(IN_MEMORY), owners }, []);
    const remove = (): Promise<void> => store.close().finally(() => removeTree(project.root));
    return { ...shared, project, store, snapshot, isUsed: false, remove };
  } catch (error) {
    await removeTree(project.root);
    throw error;
  }
}
