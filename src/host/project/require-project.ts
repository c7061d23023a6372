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

/** For work on a history, which loose files have too. From the wrong folder it would report success on an empty one. */
export function requireProjectOrStore(project: Project): void {
  if (!statOf(project.storeFile)) requireProject(project);
}
