import { join } from 'node:path';
import type { AgentWrite } from '../../core/runs/agent-write.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { identityOf, workflowIdentityOf } from './moved-workflows.ts';

export function placeOf(
  run: ActiveRun,
  path: string,
  hasCode: boolean,
): Pick<AgentWrite, 'path' | 'topRun' | 'hasCode' | 'identity' | 'projectIdentity' | 'workflowIdentity'> {
  const { project } = run.runtime;
  return {
    path: project.shorten(path),
    topRun: scopeOf(run, path, hasCode),
    hasCode,
    identity: identityOf(path),
    projectIdentity: identityOf(project.dataDir),
    workflowIdentity: workflowIdentityOf(project, project.shorten(path)),
  };
}

/** False once the file or the folder has been removed, even if a new folder has taken its place. */
export function isStillThere(project: Project, write: AgentWrite): boolean {
  return isSamePlace(project, write) && (!write.ignored || ignoredStillThere(project, write).length > 0);
}

/** The ignored files and folders of a record that have not been removed. */
export function ignoredStillThere(project: Project, write: AgentWrite): NonNullable<AgentWrite['ignored']> {
  return (write.ignored ?? []).filter(({ path, identity }) =>
    isSamePlace(project, { ...write, path: join(write.path, path), identity }),
  );
}

function isSamePlace(project: Project, { path, identity, projectIdentity }: AgentWrite): boolean {
  const whole = project.expand(path);
  const isCopy = projectIdentity !== undefined && projectIdentity !== identityOf(project.dataDir);
  return statOf(whole) !== undefined && (identity === undefined || isCopy || identity === identityOf(whole));
}

export function scopeOf(run: ActiveRun, path: string, hasCode: boolean): string | undefined {
  const isInEvidence = existing([run.runtime.project.runsDir]).some((runs) => isInside(runs, path));
  return hasCode && !isInEvidence ? undefined : run.topRun;
}
