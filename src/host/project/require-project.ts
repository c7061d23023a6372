import { CountersignError } from '../../core/errors.ts';
import { statOf } from '../files/files.ts';
import type { Project } from './project.ts';

export function requireProject({ exists, root }: Project): void {
  if (exists) return;
  throw new CountersignError('not_found', `There is no countersign.yaml or workflows/ in ${root} or above it.`, {
    code: 'no_project',
    hint: 'Start a project with "countersign init", point at one with -C, or name a YAML file.',
  });
}

/** Running a file by its path leaves a folder that has only a store. */
export function hasProjectOrStore(project: Project): boolean {
  return project.exists || statOf(project.storeFile) !== undefined;
}

/** Without this check, a command in the wrong folder would report success on an empty store. */
export function requireProjectOrStore(project: Project): void {
  if (!hasProjectOrStore(project)) requireProject(project);
}
