import { basename } from 'node:path';
import { refuseProblems } from '../../../host/project/workflows/definitions.ts';
import { workflowFolder } from '../../../host/staging/promote.ts';
import type { DriveOptions } from '../../../runtime/engine/active-run.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { ladderVersion } from '../ladder/folder.ts';
import { loadLadder } from '../ladder/load.ts';
import type { UpgradeContext } from './context.ts';

export type OpenLadder = Pick<UpgradeContext, 'ladder' | 'ladderVersion'>;

/** The project's ladder. Throws if it has errors. */
export async function openLadder({ project, settings }: Runtime): Promise<OpenLadder> {
  const seenVersion = ladderVersion(project);
  const { ladder, problems } = await loadLadder(project, settings());
  refuseProblems(problems);
  return { ladder, ladderVersion: seenVersion };
}

/** The context for upgrading one workflow, with the default options. */
export function createContext(
  runtime: Runtime,
  ladder: OpenLadder,
  workflow: string,
  { signal, onEvent }: DriveOptions,
): Omit<UpgradeContext, 'trigger' | 'report'> {
  const onWait = (holder: string): void =>
    runtime.warn(
      `Waiting for ${holder.startsWith('r-') ? holder : 'another upgrade'}, which is at work in "${workflow}".`,
    );
  return {
    ...ladder,
    runtime,
    workflow,
    folder: workflowFolder(runtime.project, workflow),
    stateDir: runtime.project.stateDir(workflow),
    manifest: basename(runtime.project.workflowFile(workflow) ?? 'workflow.yaml'),
    withDrafts: false,
    forceRetry: false,
    isDryRun: false,
    signal,
    onEvent,
    onWait,
  };
}
