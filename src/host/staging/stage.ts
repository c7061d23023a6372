import { readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AGENT_FILES, type CopyScope } from '../../core/copy-scope.ts';
import { StepError } from '../../core/errors.ts';
import { removeTree, statOf } from '../files.ts';
import { newId } from '../ids.ts';
import type { Project } from '../project/project.ts';
import { type Copy, copyFolder, hashOfCopy, openCopy } from './copy.ts';

type StagePurpose = 'upgrade' | 'repair';

/** Where one change to a workflow is made: the copy as it was, the copy that is worked on, and frozen copies of that. */
export class Stage {
  readonly dir: string;
  readonly original: string;
  readonly work: string;

  constructor(project: Project, workflow: string, purpose: StagePurpose, id: string) {
    this.dir = join(project.stagingDir, workflow, purpose, id);
    this.original = join(this.dir, 'original');
    this.work = join(this.dir, 'work');
  }

  /** Copies a workflow's folder. Gives the hash by which `reopen` knows the copy again. */
  async fill(folder: string, scope: CopyScope): Promise<string> {
    const original = await copyFolder(folder, this.original, scope);
    await copyFolder(this.original, this.work);
    return hashOfCopy(original);
  }

  /** The copy as it was. Without a sandbox, a step could have changed what its work is compared with. */
  async reopen(hash: string): Promise<Copy> {
    const original = await openCopy(this.original);
    if (hashOfCopy(original) === hash) return original;
    throw new StepError('ORIGINAL_DIR was changed. Steps may only read it.');
  }

  /** The work as it is at this moment. Nothing that is written afterwards reaches the copy that this gives. */
  freeze(): Promise<Copy> {
    if (!statOf(this.work)?.isDirectory()) throw new StepError('The copy was removed. Steps should work inside it.');
    return copyFolder(this.work, this.scratch());
  }

  /** The work as it was when this was first asked for, by whichever process. */
  async result(): Promise<Copy> {
    const dir = join(this.dir, 'result');
    if (statOf(dir)) return openCopy(dir);
    const { dir: frozen, tree } = await this.freeze();
    renameSync(frozen, dir);
    return { dir: join(dirname(frozen), 'result'), tree };
  }

  /** A path for a new folder, which goes with the stage. */
  scratch(): string {
    return join(this.dir, newId('copy'));
  }

  async remove(): Promise<void> {
    await removeTree(this.dir);
  }
}

/** The ids of a workflow's stages for one purpose. */
export function stagesOf(project: Project, workflow: string, purpose: StagePurpose): string[] {
  const folder = join(project.stagingDir, workflow, purpose);
  return statOf(folder) ? readdirSync(folder) : [];
}

/** Removes those that are no longer in use. */
export async function sweepStages(
  project: Project,
  workflow: string,
  purpose: StagePurpose,
  inUse: (string | null)[],
): Promise<void> {
  for (const id of stagesOf(project, workflow, purpose))
    if (!inUse.includes(id)) await new Stage(project, workflow, purpose, id).remove();
}

/** Where a sandboxed agent that works in a copy could still find what the copy leaves out. */
export function contextPlaces(project: Project, workflow: string): { emptied: string[]; hidden: string[] } {
  const { root, workflowsDir, runsDir, stagingDir } = project;
  return {
    emptied: [workflowsDir, join(workflowsDir, workflow), runsDir, stagingDir, dirname(project.stateDir(workflow))],
    hidden: ['.git', ...AGENT_FILES].map((name) => join(root, name)),
  };
}
