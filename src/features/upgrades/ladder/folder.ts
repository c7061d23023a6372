import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { isNeverCopied } from '../../../core/staging/copy-scope.ts';
import { fileVersion, statOf } from '../../../host/files/files.ts';
import type { Project } from '../../../host/project/project.ts';

export const LADDER_FOLDER = 'upgrades';

export function ladderDir({ root }: Project): string {
  return join(root, LADDER_FOLDER);
}

/** Stands for the ladder's files as they are on the disk, without reading them. Null if there are none. */
export function ladderMark(project: Project): string | null {
  const marks = namesIn(project)
    .filter(isRungFile)
    .map((name) => [name, fileVersion(join(ladderDir(project), name))]);
  return marks.length > 0 ? sha256(JSON.stringify(marks)) : null;
}

export function namesIn(project: Project): string[] {
  const folder = ladderDir(project);
  const names = statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
  return names.filter((name) => !name.startsWith('.') && !isNeverCopied(name)).sort();
}

export function isRungFile(name: string): boolean {
  return /\.ya?ml$/i.test(name);
}
