import { dirname, isAbsolute } from 'node:path';
import { isInside, statOf } from '../../host/files.ts';
import { commandArgv } from '../../host/process/command-line.ts';
import type { Runtime } from '../runtime.ts';

/**
 * The project's files that `notify` commands name. Those run outside the sandbox and are handed links that answer as a
 * person, so no step may change them. `folders` lead to them: a folder that is a mount cannot be swapped for another.
 */
export function notifyFiles({ project, settings }: Runtime): { files: string[]; folders: string[] } {
  const { root, workflowsDir, upgradesDir, dataDir } = project;
  const files = settings()
    .notify.flatMap((target) => (target.kind === 'command' ? commandArgv(project, target.command) : []))
    .filter((word) => isAbsolute(word) && isInside(root, word) && statOf(word)?.isFile());
  const foldersTo = (path: string): string[] =>
    dirname(path) === root ? [] : [dirname(path), ...foldersTo(dirname(path))];
  const isReadOnly = (path: string): boolean =>
    [workflowsDir, upgradesDir, dataDir].some((place) => isInside(place, path));
  return { files, folders: files.flatMap(foldersTo).filter((folder) => !isReadOnly(folder)) };
}
