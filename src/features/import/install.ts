import { cpSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isError } from '../../core/definition/problem.ts';
import type { Settings } from '../../core/definition/settings.ts';
import { DefinitionLoader } from '../../host/project/definitions.ts';
import { Project } from '../../host/project/project.ts';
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

/** Puts a workflow in place whole. Of a folder that is there already, the files that it does not replace are kept. */
export function install(project: Project, name: string, files: Files): void {
  const target = join(project.workflowsDir, name);
  mkdirSync(project.workflowsDir, { recursive: true });
  const stage = mkdtempSync(join(project.workflowsDir, '.import-'));
  const [fresh, old] = [join(stage, 'new'), join(stage, 'old')];
  try {
    writeFiles(fresh, files);
    if (isTaken(project, name)) {
      cpSync(`${target}/.`, fresh, { recursive: true, force: false, verbatimSymlinks: true });
      renameSync(target, old);
    }
  } catch (error) {
    rmSync(stage, { recursive: true, force: true });
    throw error;
  }
  renameSync(fresh, target);
  rmSync(stage, { recursive: true, force: true });
}

function writeFiles(folder: string, files: Files): void {
  for (const [path, { data, isExecutable }] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), data, { mode: isExecutable ? 0o777 : 0o666 });
  }
}
