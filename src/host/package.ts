import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { statOf } from './files/files.ts';

/** A path in the installed package, whether this code runs from `dist/` or from `src/`. */
export function packagePath(...parts: string[]): string {
  let folder = import.meta.dirname;
  while (!statOf(join(folder, 'package.json')) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, ...parts);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
}

export function isNodeAtLeast(version: string): boolean {
  return process.versions.node.localeCompare(version, 'en', { numeric: true }) >= 0;
}
