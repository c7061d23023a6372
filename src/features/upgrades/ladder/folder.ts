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

/** A value that changes whenever a rung file does, computed without reading the files. Null if there are no rungs. */
export function ladderVersion(project: Project): string | null {
  const versions = namesIn(project)
    .filter(isRungFile)
    .map((name) => [name, fileVersion(join(ladderDir(project), name))]);
  return versions.length > 0 ? sha256(JSON.stringify(versions)) : null;
}

export function namesIn(project: Project): string[] {
  const folder = ladderDir(project);
  const names = statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
  return names.filter((name) => !name.startsWith('.') && !isNeverCopied(name)).sort();
}

export function isRungFile(name: string): boolean {
  return /\.ya?ml$/i.test(name);
}
