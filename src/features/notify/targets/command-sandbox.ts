import { statOf } from '../../../host/files/files.ts';
import { contains, inRealFolder } from '../../../host/files/links.ts';
import type { Confinement } from '../../../host/sandbox/confinement.ts';
import { arrangeMounts, existing } from '../../../host/sandbox/layout/mounts.ts';
import { guardedPaths, projectLayout } from '../../../host/sandbox/layout/project-layout.ts';
import { currentAgentWrites } from '../../../runtime/agent-writes/moved-workflows.ts';
import { isStillThere } from '../../../runtime/agent-writes/places.ts';
import { hasSandbox } from '../../../runtime/confinement/has-sandbox.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { CommandTarget } from '../model/settings.ts';
import { commandPaths } from './command-files.ts';

export interface CommandSandbox {
  confinement: Confinement;
  /** The places that are hidden because an agent wrote code there. */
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
  // An agent that was granted one of the command's own paths still could not change it.
  const unapproved = existing(writes.map(({ path }) => project.expand(path))).filter((path) => !own.includes(path));
  const isFolder = (path: string): boolean => statOf(path)?.isDirectory() === true;
  const emptied = [project.workflowsDir, project.dataDir, ...unapproved.filter(isFolder)];
  const hidden = unapproved.filter((path) => !isFolder(path));
  const layout = projectLayout(project, [], { writable: own, readOnly: [], hidden });
  const named = guardedPaths(project, []);
  const confinement: Confinement = {
    of: 'script',
    network: 'open',
    mounts: arrangeMounts('script', { ...layout, emptied }),
    guarded: [...new Set([...named.map(inRealFolder), ...existing(named)])],
  };
  const outermost = unapproved.filter((path) => !unapproved.some((other) => other !== path && contains(other, path)));
  return { confinement, unapproved: [...new Set(outermost)] };
}
