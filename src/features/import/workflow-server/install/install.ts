import { lstatSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside, statOf } from '../../../../host/files/files.ts';
import type { Project } from '../../../../host/project/project.ts';
import type { SourceFolder } from '../source/folder.ts';
import type { OutputFile } from '../translate/documents.ts';
import type { Translation } from '../translate/translate-all.ts';

type Files = Map<string, OutputFile>;

export function isTaken(project: Project, name: string): boolean {
  return lstatSync(join(project.workflowsDir, name), { throwIfNoEntry: false }) !== undefined;
}

/** Adds an error to a translation that cannot be written where it belongs. */
export function checkTarget(project: Project, source: SourceFolder, { name, files, notes, at }: Translation): void {
  const target = join(project.workflowsDir, name);
  const real = statOf(target) ? realpathSync(target) : target;
  if ([...source.homes.values()].some((home) => isInside(join(source.root, home), real)))
    notes.add('invalid-result', at, 'It would be written over its own source. Import into another project, with -C.');
  const obstacle = files && isTaken(project, name) && obstacleIn(target, files);
  if (obstacle) notes.add('invalid-result', at, `${project.shorten(obstacle)} is in the way of its files. Move it.`);
}

/**
 * Finds a folder where a file must go, or anything else where a folder must go. A link counts, because it would lead
 * out of the workflow.
 */
function obstacleIn(target: string, files: Files): string | undefined {
  if (!statOf(target)?.isDirectory()) return target;
  for (const file of files.keys()) {
    let path = target;
    for (const part of file.split('/')) {
      path = join(path, part);
      const found = lstatSync(path, { throwIfNoEntry: false });
      if (found && found.isDirectory() === (path === join(target, file))) return path;
    }
  }
  return undefined;
}

/**
 * Writes a workflow's files to a temporary folder, and then renames them into place. An existing folder is not
 * replaced, and keeps its other files, because a run may be working in it.
 */
export function install(project: Project, name: string, files: Files): void {
  const target = join(project.workflowsDir, name);
  const isNew = !isTaken(project, name);
  mkdirSync(project.workflowsDir, { recursive: true });
  const stage = mkdtempSync(join(isNew ? project.workflowsDir : target, '.import-'));
  const fresh = join(stage, name);
  try {
    writeFiles(fresh, files);
    // The definition is moved last, so that it never refers to a file that is not there yet.
    for (const path of isNew ? ['.'] : files.keys()) {
      mkdirSync(dirname(join(target, path)), { recursive: true });
      renameSync(join(fresh, path), join(target, path));
    }
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

export function writeFiles(folder: string, files: Files): void {
  for (const [path, { data, isExecutable }] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), data, { mode: isExecutable ? 0o777 : 0o666 });
  }
}
