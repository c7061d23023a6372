import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { AgentWrite } from '../../../core/runs/agent-write.ts';
import { removeTree } from '../../../host/files/files.ts';
import { followed } from '../../../host/files/links.ts';
import { Project } from '../../../host/project/project.ts';
import { type Snapshot, takeSnapshot } from '../../../host/project/workflows/snapshot.ts';
import { saveAgentWrite } from '../../../host/store/records/agent-writes.ts';
import { embedded, IN_MEMORY } from '../../../host/store/sqlite/embedded.ts';
import { Store } from '../../../host/store/store.ts';
import { isStillThere } from '../../../runtime/agent-writes/places.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Suite } from '../runner/suite.ts';
import { copyProject, type SharedFiles } from './copy-project.ts';

const OWNER = 'test';

/** What tests need of the real project. Its store is left out, so that nothing a test does can be recorded there. */
export interface TestHost extends Pick<Runtime, 'project' | 'environment' | 'features' | 'warn'> {
  /** What agents have written there and no person has approved. Only a live step needs it, since the others are isolated. */
  agentWrites?: AgentWrite[];
}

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
    await copyAgentWrites(host, project, store);
    const remove = (): Promise<void> => store.close().finally(() => removeTree(project.root));
    return { ...shared, project, store, snapshot, isUsed: false, remove };
  } catch (error) {
    await removeTree(project.root);
    throw error;
  }
}

/** An agent's code is still that agent's in the copy, so a live script that runs it is confined as in a real run. */
async function copyAgentWrites(
  { project: real, agentWrites = [] }: TestHost,
  copy: Project,
  store: Store,
): Promise<void> {
  for (const write of agentWrites.filter((it) => isStillThere(real, it))) {
    // What was not copied is reached by a link, or by its real path.
    const places = new Set([followed(copy.expand(write.path)), real.expand(write.path)]);
    const copied = { ...write, identity: undefined, ignored: write.ignored?.map(({ path }) => ({ path })) };
    for (const place of places)
      await store.write(({ db }) => saveAgentWrite(db, { ...copied, path: copy.shorten(place) }));
  }
}
