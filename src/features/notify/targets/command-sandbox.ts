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
import { commandPaths, programFolders } from './command-files.ts';

export interface CommandSandbox {
  confinement: Confinement;
  /** The files and folders that are hidden because they may have an agent's code. */
  unapproved: string[];
}

/**
 * The sandbox of a `notify` command, if it needs one. A program may load files from its working folder, which is the
 * project, and from its own folder. While an agent's unapproved code is in either, a sandbox hides that code. At other
 * times there is none, because it would break `sendmail` and `countersign` itself.
 */
export async function commandSandbox(runtime: Runtime, target: CommandTarget): Promise<CommandSandbox | undefined> {
  const { project } = runtime;
  const own = existing(commandPaths(project, target));
  const homes = existing(programFolders(project, target));
  const [root = '', ...ofSteps] = existing([project.root, project.workflowsDir, project.dataDir]);
  // A program does not load from the steps' own folders merely because it is somewhere above them.
  const isBeside = (home: string, path: string): boolean =>
    contains(home, path) && !ofSteps.some((folder) => contains(home, folder) && contains(folder, path));
  const mayBeLoaded = (path: string): boolean =>
    [root, ...homes].some((home) => contains(path, home) || isBeside(home, path));
  const closed: string[] = [];
  for (const write of await currentAgentWrites(runtime))
    if (isStillThere(project, write) && mayBeLoaded(followed(project.expand(write.path))))
      closed.push(...(await pathsToClose(runtime, write, own)).filter(mayBeLoaded));
  if (closed.length === 0 || !hasSandbox(runtime, 'script')) return undefined;

  const layout = projectLayout(project, [], { writable: own, readOnly: [], hidden: [] });
  const named = guardedPaths(project, []);
  const confinement: Confinement = {
    of: 'script',
    network: 'open',
    mounts: arrangeMounts('script', { ...layout, closed }),
    guarded: [...new Set([...named.map(inRealFolder), ...existing(named)])],
  };
  return { confinement, unapproved: [...new Set(closed)] };
}

/** What a record of an agent's write hides from a command. The agent could not change the command's `own` paths. */
async function pathsToClose(runtime: Runtime, write: AgentWrite, own: string[]): Promise<string[]> {
  const root = followed(runtime.project.expand(write.path));
  // A turn that is still going on could write anywhere in its folder while the command runs.
  const paths = write.pending ? [root] : await codeFilesOf(runtime, write);
  const guarded = own.filter((place) => contains(root, place));
  return paths.filter((path) => !guarded.some((place) => contains(place, path)));
}
