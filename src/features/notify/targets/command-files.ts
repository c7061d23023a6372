import { dirname, isAbsolute } from 'node:path';
import { isInside, statOf } from '../../../host/files/files.ts';
import { followed, linksOn } from '../../../host/files/links.ts';
import { commandArgv } from '../../../host/process/command-line.ts';
import type { Project } from '../../../host/project/project.ts';
import { mayBeRun } from '../../../host/project/workflows/step-files.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { CommandTarget } from '../model/settings.ts';

/** The paths of every `notify` command. A command is handed links that answer as a person, so no step may change it. */
export function notifyPaths({ project, settings }: Runtime): string[] {
  return settings().notify.flatMap((target) => (target.kind === 'command' ? commandPaths(project, target) : []));
}

/**
 * The project's files that a command names, the links that lead to them, and the folder of each program among them,
 * since a program may load what is beside it.
 */
export function commandPaths(project: Project, { command }: CommandTarget): string[] {
  const { root, workflowsDir, dataDir } = project;
  // Steps must be able to write at the top of the project, and in their own folders.
  const isOwnFolder = (folder: string): boolean =>
    folder !== root && isInside(root, folder) && ![workflowsDir, dataDir].some((place) => isInside(place, folder));
  return commandArgv(project, command).flatMap((word) => {
    const stats = isAbsolute(word) && isInside(root, word) ? statOf(word) : undefined;
    if (!stats?.isFile()) return [];
    const links = linksOn(word).flatMap(({ path }) => (isInside(root, path) ? path : []));
    const paths = [...new Set([...links, followed(word)])];
    return mayBeRun(word, stats.mode) ? [...paths, ...paths.map(dirname).filter(isOwnFolder)] : paths;
  });
}

/** The folders of the programs that a command names, wherever they are. The project's own folder is left out. */
export function programFolders(project: Project, { command }: CommandTarget): string[] {
  return commandArgv(project, command).flatMap((word) => {
    const stats = isAbsolute(word) ? statOf(word) : undefined;
    const folder = stats?.isFile() && mayBeRun(word, stats.mode) ? dirname(followed(word)) : undefined;
    return folder && folder !== followed(project.root) ? folder : [];
  });
}
