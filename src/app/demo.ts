import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { packagePath } from '../host/package.ts';
import { Project } from '../host/project/project.ts';

export const DEMO_WORKFLOW = 'restock';

/** A scratch copy of the example project, which the user is free to keep and change. */
export function copyDemo(): Project {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-demo-')));
  cpSync(packagePath('examples', 'demo'), folder, {
    recursive: true,
    filter: (path) => basename(path) !== '.countersign',
  });
  return new Project(folder);
}
