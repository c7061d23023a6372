import type { AgentWrite } from '../../../core/runs/agent-write.ts';
import { contains, followed, inRealFolder } from '../../../host/files/links.ts';
import type { Confinement } from '../../../host/sandbox/confinement.ts';
import { arrangeMounts, existing } from '../../../host/sandbox/layout/mounts.ts';
import { guardedPaths, projectLayout } from '../../../host/sandbox/layout/project-layout.ts';
import { codeFilesOf } from '../../../runtime/agent-writes/code-files.ts';
import { currentAgentWrites } from '../../../runtime/agent-writes/moved-workflows.ts';
import { isStillThere } from '../../../runtime/agent-writes/places.ts';
import { hasSandbox } from '../../../runtime/confinement/has-sandbox.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { CommandTarget } from '../model/settings.ts';
import { commandPaths } from './command-files.ts';

export interface CommandSandbox {
  confinement: Confinement;
  /** The files and folders that are hidden because they may have an agent's code. */
  unapproved: string[];
}

/**
 * The sandbox of a `notify` command, if it has one. Nobody can tell which files a command will load, so it gets no more
 * access than a script, and cannot see the folders that steps work in or any code of an agent's that is unapproved.
 */
export async function commandSandbox(runtime: Runtime, target: CommandTarget): Promise<CommandSandbox | undefined> {
  if (!target.sandbox || !hasSandbox(runtime, 'script')) return undefined;
  const { project } = runtime;
  const own = existing(commandPaths(project, target));
  const writes = (await currentAgentWrites(runtime)).filter((write) => isStillThere(project, write));
  const closed: string[] = [];
  for (const write of writes) closed.push(...(await pathsToClose(runtime, write, own)));
  const layout = projectLayout(project, [], { writable: own, readOnly: [], hidden: [] });
  const emptied = [project.workflowsDir, project.dataDir];
  const named = guardedPaths(project, []);
  const confinement: Confinement = {
    of: 'script',
    network: 'open',
    mounts: arrangeMounts('script', { ...layout, emptied, closed }),
    guarded: [...new Set([...named.map(inRealFolder), ...existing(named)])],
  };
  const isInWorkflow = (path: string): boolean => existing(emptied).some((folder) => contains(folder, path));
  return { confinement, unapproved: [...new Set(closed)].filter((path) => !isInWorkflow(path)) };
}

/** What a record of an agent's write hides from a command. The agent could not change the command's `own` paths. */
async function pathsToClose(runtime: Runtime, write: AgentWrite, own: string[]): Promise<string[]> {
  const root = followed(runtime.project.expand(write.path));
  // A turn that is still going on could write anywhere in its folder while the command runs.
  const paths = write.pending ? [root] : await codeFilesOf(runtime, write);
  const guarded = own.filter((place) => contains(root, place));
  return paths.filter((path) => !guarded.some((place) => contains(place, path)));
}
