import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { LIBRARIES } from '../../../../core/staging/copy-scope.ts';
import { isInside, isRegularFile, readRange, removeTree, statOf } from '../../../../host/files/files.ts';
import { copyFolder } from '../../../../host/staging/copy.ts';
import { copyEntry } from '../../../../host/staging/tree.ts';
import type { Target } from '../target.ts';
import type { Candidate } from './candidate.ts';

const UPWARD_PATH = /(?:\.\.\/)+\w[\w./-]*/g;
const SEARCHED_BYTES = 256 * 1024;

/**
 * Lays out under `root` what the step would find in a real run: its folder with the candidate in it, and its state.
 * The rest of the project is linked in around them, so that a path such as `../../feeds` still leads somewhere.
 */
export async function prepareTrialFolders(
  target: Target,
  candidate: Candidate,
  root: string,
): Promise<{ folder: string; state: string }> {
  const { project } = target.runtime;
  const { workflow } = target.finding;
  const workflows = join(root, basename(project.workflowsDir));
  const folder = join(workflows, workflow);
  await copyFolder(target.folder, folder);
  for (const { path, before, after } of candidate.changes) {
    if (before || after?.kind !== 'folder') await removeTree(join(folder, path));
    await copyEntry(candidate.dir, path, join(folder, path));
  }
  link(target.folder, folder, (name) => LIBRARIES.includes(name));
  link(project.workflowsDir, workflows, (name) => name !== workflow);
  link(project.root, root, (name) => ![project.workflowsDir, project.dataDir].includes(join(project.root, name)));

  const state = join(root, basename(project.dataDir), 'state');
  await copyIfThere(project.stateDir(workflow), state);
  return { folder, state };
}

/** What the step read outside its folder before any agent changed it: its inputs on record, and the paths in its code. */
export function declaredReads({ folder, step, code, sample }: Target): string[] {
  const files = code.map((name) => resolve(folder, name)).filter(isRegularFile);
  const sources = [step.command, ...files.map((path) => readRange(path, 0, SEARCHED_BYTES).toString())];
  return [...sample.files, ...sources.flatMap((source) => source.match(UPWARD_PATH) ?? [])]
    .map((path) => resolve(folder, path))
    .filter((path) => !isInside(folder, path));
}

export async function copyIfThere(from: string, to: string): Promise<void> {
  if (statOf(from)) await copyFolder(from, to);
  else mkdirSync(to, { recursive: true });
}

function link(from: string, to: string, isWanted: (name: string) => boolean): void {
  for (const name of readdirSync(from).filter(isWanted)) symlinkSync(join(from, name), join(to, name));
}
