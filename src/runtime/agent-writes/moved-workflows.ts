import type { Stats } from 'node:fs';
import { join } from 'node:path';
import type { AgentWrite } from '../../core/runs/agent-write.ts';
import { statOf } from '../../host/files/files.ts';
import type { Project } from '../../host/project/project.ts';
import { agentWritesFor, deleteAgentWrite, saveAgentWrite } from '../../host/store/records/agent-writes.ts';
import type { Runtime } from '../runtime.ts';

/**
 * The records that apply to a top-level run or, without one, to any new run. Records name places by path, so those in a
 * workflow's folder that was moved by hand are first given their new paths.
 */
export async function currentAgentWrites({ store, project }: Runtime, topRun?: string): Promise<AgentWrite[]> {
  const known = await agentWritesFor(store.db, topRun);
  if (!known.some((write) => correctionOf(project, write))) return known;
  return store.write(async ({ db }) => {
    const changes = (await agentWritesFor(db, topRun)).flatMap((write) => {
      const corrected = correctionOf(project, write);
      return corrected ? [{ write, corrected }] : [];
    });
    // Two folders may have swapped names, so every old record is deleted before a new one is saved.
    for (const { write } of changes) await deleteAgentWrite(db, write);
    for (const { corrected } of changes) await saveAgentWrite(db, corrected);
    return agentWritesFor(db, topRun);
  });
}

/** Undefined if the record is still right, or if its workflow's folder cannot be found. */
function correctionOf(project: Project, write: AgentWrite): AgentWrite | undefined {
  const name = workflowIn(write.path);
  if (name === undefined) return undefined;
  const present = workflowIdentityOf(project, write.path);
  if (present === write.workflowIdentity) return undefined;
  const movedTo =
    write.workflowIdentity &&
    project.folderNames().find((other) => identityOf(join(project.workflowsDir, other)) === write.workflowIdentity);
  if (movedTo) return { ...write, path: join('workflows', movedTo, ...write.path.split('/').slice(2)) };
  // In a copy of the project every folder is new. Its identity is recorded now, so that a later move is followed too.
  return present === undefined ? undefined : { ...write, workflowIdentity: present };
}

/** Whether a write is in the folder of a workflow that is missing. That may come back, and `rename` needs the record. */
export function isInMissingWorkflow(project: Project, { path }: AgentWrite): boolean {
  return workflowIn(path) !== undefined && workflowIdentityOf(project, path) === undefined;
}

/** The identity of the workflow's folder that a path is in. The path is relative to the project's root. */
export function workflowIdentityOf(project: Project, path: string): string | undefined {
  const name = workflowIn(path);
  return name === undefined ? undefined : identityOf(join(project.workflowsDir, name));
}

/** Stays the same when a folder is moved, and differs for a folder that is later created at the same path. */
export function identityOf(path: string): string | undefined {
  const stats = statOf(path);
  return stats?.isDirectory() ? identityFrom(stats) : undefined;
}

export function identityFrom({ ino, birthtimeMs }: Stats): string {
  return `${ino} ${birthtimeMs}`;
}

function workflowIn(path: string): string | undefined {
  const [top, name] = path.split('/');
  return top === 'workflows' ? name : undefined;
}
