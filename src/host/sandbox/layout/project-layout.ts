import { join, relative } from 'node:path';
import { StepError } from '../../../core/errors.ts';
import { isInside } from '../../files/files.ts';
import { type Project, WORKFLOW_FILES } from '../../project/project.ts';
import { existing, type Layout } from './mounts.ts';
import { sshSettings } from './ssh-settings.ts';
import { WINDOWS_SOCKETS } from './system-paths.ts';

/**
 * The guarded names in each workflow's folder. Its scripts and data are not guarded: a change there is only detected.
 */
const GUARDED_NAMES = [...WORKFLOW_FILES, 'soul.md', 'migration-backups'];
/** The folders of a run that contain sealed evidence. */
const SEALED = ['steps', 'decisions'];

/** What one process may touch, on top of the defaults for a script or an agent. All paths are absolute. */
export type Access = Required<Pick<Layout, 'writable' | 'readOnly' | 'hidden'>>;

/**
 * A step's layout within the project: its `own` folders and its grants, less what no step may touch even if granted it.
 */
export function projectLayout(project: Project, own: string[], access: Access): Access & Layout {
  for (const path of existing(access.writable)) if (!own.includes(path)) refuseEvidence(project, path);
  // A deeper mount wins, so a `workdir` inside something guarded would open it.
  const granted = access.writable.filter((path) => existing([path]).some((real) => !isGuarded(project, real)));
  return {
    writable: [...own, ...granted],
    readOnly: [...guardedPaths(project, access.writable), ...access.readOnly],
    replaced: sshSettings(project),
    hidden: [...project.hiddenPaths(), WINDOWS_SOCKETS, ...access.hidden],
  };
}

/** The paths that define the project, and each workflow whose folder has something `writable`. They need not exist. */
export function guardedPaths(project: Project, writable: string[]): string[] {
  const { root, settingsFile, envFile, workflowsDir, dataDir, featureDirs } = project;
  const opened = writable.concat(existing(writable)).flatMap((path) => workflowFolderOf(project, path) ?? []);
  return [
    ...[settingsFile, join(root, 'countersign.yml'), envFile, workflowsDir, dataDir, ...featureDirs],
    ...[...new Set(opened)].flatMap((folder) => GUARDED_NAMES.map((name) => join(folder, name))),
  ];
}

/** Whether a real path is, or lies in, something that no step may change. */
export function isGuarded(project: Project, path: string): boolean {
  const { settingsFile, envFile, storeDir, repositoriesDir, featureDirs } = project;
  const folder = workflowFolderOf(project, path);
  const defining = folder ? GUARDED_NAMES.map((name) => join(folder, name)) : [];
  const guarded = [settingsFile, envFile, storeDir, repositoriesDir, ...featureDirs, ...defining];
  return [...guarded, ...existing(guarded)].some((place) => isInside(place, path)) || isSealed(project, path);
}

function workflowFolderOf({ workflowsDir }: Project, path: string): string | undefined {
  const [name] = relative(workflowsDir, path).split('/');
  return name && isInside(workflowsDir, path) ? join(workflowsDir, name) : undefined;
}

function isSealed({ runsDir }: Project, path: string): boolean {
  const [runs] = existing([runsDir]);
  if (!runs || !isInside(runs, path)) return false;
  const [, folder] = relative(runs, path).split('/');
  return !folder || SEALED.includes(folder);
}

/** Refuses a grant that leads into sealed evidence, as it may through a link that an earlier step made. */
function refuseEvidence(project: Project, path: string): void {
  if (!isSealed(project, path)) return;
  throw new StepError(
    `${project.shorten(path)} is sealed evidence, which no step may write. Work in $RUN_WORKSPACE, or on a copy.`,
  );
}
