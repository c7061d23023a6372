import { lstatSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Settings } from '../../core/settings/settings.ts';
import { isError } from '../../core/yaml/problem.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import { DefinitionLoader } from '../../host/project/definitions.ts';
import { Project } from '../../host/project/project.ts';
import type { SourceFolder } from './source/folder.ts';
import type { OutputFile } from './translate/documents.ts';
import type { Translation } from './translate-all.ts';

type Files = Map<string, OutputFile>;

/** Validates translations in a scratch project, and adds an error to each that fails or whose child does. */
export async function verify(translations: Translation[], settings: Settings): Promise<void> {
  const scratch = new Project(mkdtempSync(join(tmpdir(), 'countersign-import-')));
  try {
    for (const { name, files } of translations) if (files) writeFiles(join(scratch.workflowsDir, name), files);
    const loader = new DefinitionLoader(scratch, settings);
    for (const { name, files, notes, at } of translations) {
      if (!files) continue;
      await loader.load({ name, path: join(scratch.workflowsDir, name, 'workflow.yaml') });
      const own = loader.problems.filter(
        (problem) =>
          isError(problem) && problem.rule !== 'unknown-workflow' && problem.file.startsWith(`workflows/${name}/`),
      );
      for (const { message } of own)
        notes.add('invalid-result', at, `The translation would not be valid: ${message.replace('\n', ' ')}`);
    }
  } finally {
    rmSync(scratch.root, { recursive: true, force: true });
  }

  const failed = new Set(translations.filter(({ notes }) => notes.hasErrors).map(({ name }) => name));
  for (const child of failed) {
    for (const { name, triggers, notes } of translations) {
      for (const { at } of triggers.filter(({ workflow }) => workflow === child && child !== name)) {
        notes.add('missing-reference', at, `It triggers "${child}", which cannot be translated.`);
        failed.add(name);
      }
    }
  }
}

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

/** A folder where a file must go, or anything else where a folder must. A link would lead out of the workflow. */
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
 * Writes all of a workflow's files aside, and then renames them into place. A folder that is there already stays,
 * with its other files, since a run may be at work in it.
 */
export function install(project: Project, name: string, files: Files): void {
  const target = join(project.workflowsDir, name);
  const isNew = !isTaken(project, name);
  mkdirSync(project.workflowsDir, { recursive: true });
  const stage = mkdtempSync(join(isNew ? project.workflowsDir : target, '.import-'));
  const fresh = join(stage, name);
  try {
    writeFiles(fresh, files);
    // The definition is the last of the files, so it never names one that is not yet there.
    for (const path of isNew ? ['.'] : files.keys()) {
      mkdirSync(dirname(join(target, path)), { recursive: true });
      renameSync(join(fresh, path), join(target, path));
    }
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

function writeFiles(folder: string, files: Files): void {
  for (const [path, { data, isExecutable }] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), data, { mode: isExecutable ? 0o777 : 0o666 });
  }
}
