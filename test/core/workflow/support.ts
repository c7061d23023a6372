import { findProject } from '../../../src/app/app.ts';
import { validate } from '../../../src/host/project/validation/validate.ts';
import type { TestProject } from '../../support/project.ts';

/** What `validate` finds, without the cost of a process. */
export async function problemsIn(p: TestProject) {
  return (await validate(findProject(p.root), p.root)).problems;
}

export function placed({ line, column, rule }) {
  return `${line}:${column} ${rule}`;
}
