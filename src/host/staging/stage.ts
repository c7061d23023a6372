import { readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StepError } from '../../core/errors.ts';
import type { PurposeName } from '../../core/runs/purpose.ts';
import { AGENT_FILES, type CopyScope, WHOLE_FOLDER, WHOLE_STATE } from '../../core/staging/copy-scope.ts';
import { removeTree, statOf } from '../files/files.ts';
import { newId } from '../ids.ts';
import type { Project } from '../project/project.ts';
import { type Copy, copyFolder, hashOfCopy, openCopy } from './copy.ts';

/** Where one folder is changed: the copy as it was, the copy that is worked on, and frozen copies of that. */
class StagedFolder {
  readonly dir: string;
  readonly original: string;
  readonly work: string;
  /** The scope that takes in all of a copy. */
  readonly #whole: CopyScope;

  constructor(dir: string, whole: CopyScope) {
    this.dir = dir;
    this.#whole = whole;
    this.original = join(this.dir, 'original');
    this.work = join(this.dir, 'work');
  }

  /** Copies the real folder. Gives the hash by which `reopen` knows the copy again. */
  async fill(folder: string, scope = this.#whole): Promise<string> {
    const original = await copyFolder(folder, this.original, scope);
    await copyFolder(this.original, this.work, this.#whole);
    return hashOfCopy(original);
  }

  /** The copy as it was. Without a sandbox, a step could have changed what its work is compared with. */
  async reopen(hash: string): Promise<Copy> {
    const original = await openCopy(this.original, this.#whole);
    if (hashOfCopy(original) === hash) return original;
    throw new StepError('ORIGINAL_DIR was changed. Steps may only read it.');
  }

  /** The work as it is at this moment. Nothing that is written afterwards reaches the copy that this gives. */
  freeze(): Promise<Copy> {
    if (!statOf(this.work)?.isDirectory()) throw new StepError('The copy was removed. Steps should work inside it.');
    return copyFolder(this.work, this.scratch(), this.#whole);
  }

  /** The work as it was when this was first asked for, by whichever process. */
  async result(): Promise<Copy> {
    const dir = join(this.dir, 'result');
    if (statOf(dir)) return openCopy(dir, this.#whole);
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

/** Where one change to a workflow is made: its folder, and beside that its `$STATE_DIR`. */
export class Stage extends StagedFolder {
  readonly state: StagedFolder;

  constructor(project: Project, workflow: string, purpose: PurposeName, id: string) {
    super(join(project.stagingDir, workflow, purpose, id), WHOLE_FOLDER);
    this.state = new StagedFolder(join(this.dir, 'state'), WHOLE_STATE);
  }
}

/** The ids of a workflow's stages for one purpose. */
export function stagesOf(project: Project, workflow: string, purpose: PurposeName): string[] {
  const folder = join(project.stagingDir, workflow, purpose);
  return statOf(folder) ? readdirSync(folder) : [];
}

/** Removes those that are no longer in use. */
export async function sweepStages(
  project: Project,
  workflow: string,
  purpose: PurposeName,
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
