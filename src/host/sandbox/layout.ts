import { join, relative } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { isInside } from '../files.ts';
import { packagePath } from '../package.ts';
import { type Project, WORKFLOW_FILES } from '../project/project.ts';
import { existing, type Layout } from './mounts.ts';

const TEMPORARY = '/tmp';
const IN_TEMPORARY = /(?<![\w./-])\/tmp\/[^/\s:'"]+/g;
/** In each workflow's folder. Its scripts and data are not here: a change to those is noticed, not prevented. */
const DEFINING = [...WORKFLOW_FILES, 'soul.md', 'migration-backups'];
/** The folders of a run that hold sealed evidence. */
const SEALED = ['steps', 'decisions'];

/** What a process may touch, beyond the rule for its kind. All paths are absolute. */
export interface Access {
  writable: string[];
  readOnly: string[];
  hidden: string[];
  emptied: string[];
}

/** What no step may touch, whatever it is granted, around the folders that are its own. */
export function projectLayout(project: Project, own: string[], access: Access): Layout {
  const named = existing(access.writable);
  for (const path of named) if (!own.includes(path)) refuseEvidence(project, path);
  // A deeper mount wins, so a `workdir` inside something guarded would open it.
  const granted = named.filter((path) => !isGuarded(project, path));
  const opened = access.writable.concat(named).flatMap((path) => workflowFolderOf(project, path) ?? []);
  return {
    writable: [...own, ...granted],
    readOnly: [
      project.settingsFile,
      project.workflowsDir,
      project.dataDir,
      project.upgradesDir,
      ...[...new Set(opened)].flatMap((folder) => DEFINING.map((name) => join(folder, name))),
      ...access.readOnly,
    ].filter((path) => !access.emptied.includes(path)),
    scratch: access.emptied,
    hidden: [project.storeDir, project.envFile, ...access.hidden],
  };
}

/**
 * Adds what an agent needs and a script does not: a /tmp of its own, in which it still sees the host's folders that
 * `mentions` name, and no way to the sockets that would run a command for it outside the sandbox.
 */
export function agentLayout(layout: Layout, mentions: string[]): Layout {
  const named = [...mentions, ...layout.writable, ...layout.readOnly, process.execPath, packagePath()].flatMap(
    (text) => text.match(IN_TEMPORARY) ?? [],
  );
  const isGranted = (path: string): boolean => layout.writable.some((folder) => isInside(folder, path));
  const session = `/run/user/${process.getuid?.()}`;
  const sockets = ['/run/docker.sock', '/run/podman', '/run/containerd', '/run/dbus', '/run/systemd/private'];
  return {
    ...layout,
    scratch: [TEMPORARY, ...layout.scratch],
    readOnly: [...layout.readOnly, ...existing([...new Set(named)]).filter((path) => !isGranted(path))],
    hidden: [
      ...layout.hidden,
      ...sockets,
      ...['bus', 'systemd', 'docker.sock', 'podman'].map((name) => join(session, name)),
    ],
  };
}

/** Whether a real path is, or lies in, something that no step may change. */
export function isGuarded(project: Project, path: string): boolean {
  const { settingsFile, envFile, storeDir, upgradesDir } = project;
  const folder = workflowFolderOf(project, path);
  const defining = folder ? DEFINING.map((name) => join(folder, name)) : [];
  const guarded = [settingsFile, envFile, storeDir, upgradesDir, ...defining];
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

/** A granted path may be a link that an earlier step planted. */
function refuseEvidence(project: Project, path: string): void {
  if (!isSealed(project, path)) return;
  throw new StepError(
    `${project.shorten(path)} is sealed evidence, which no step may write. Work in $RUN_WORKSPACE, or on a copy.`,
  );
}
