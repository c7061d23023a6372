import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../../../../core/settings/settings.ts';
import { isError } from '../../../../core/yaml/problem.ts';
import { Project } from '../../../../host/project/project.ts';
import { DefinitionLoader } from '../../../../host/project/workflows/definitions.ts';
import type { Translation } from '../translate/translate-all.ts';
import { writeFiles } from './install.ts';

/** Validates translations in a scratch project, and adds an error to each that fails or whose child does. */
export async function validateTranslations(translations: Translation[], settings: Settings): Promise<void> {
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
