import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isRegularFile, statOf } from '../../host/files/files.ts';
import { realPathOf } from '../../host/files/links.ts';
import { newId } from '../../host/ids.ts';
import type { Project } from '../../host/project/project.ts';

/**
 * If a descriptor of this process writes to a file, as in `serve > log`, has every sandbox hide that file from now on.
 * Only Linux says which file that is.
 */
export function hideOutputFromSteps(project: Project, fd: number): void {
  const file = realPathOf(`/proc/self/fd/${fd}`);
  if (!file || !isRegularFile(file) || project.isHidden(file)) return;
  for (const link of project.logLinks()) if (!statOf(link)) rmSync(link, { force: true });
  mkdirSync(project.logLinksDir, { recursive: true, mode: 0o700 });
  symlinkSync(file, join(project.logLinksDir, newId('log')));
}
