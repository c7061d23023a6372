import { delimiter, resolve } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { statOf } from '../files/files.ts';

const EXECUTABLE_BITS = 0o111;

const found = new Map<string, string>();

/** The full path of a program on our PATH. */
export function findProgram(name: string): string | undefined {
  const known = found.get(name);
  if (known && statOf(known)) return known;
  for (const folder of (process.env.PATH ?? '/usr/bin:/bin').split(delimiter).filter(Boolean)) {
    const file = resolve(folder, name);
    const stats = statOf(file);
    if (!stats?.isFile() || (stats.mode & EXECUTABLE_BITS) === 0) continue;
    found.set(name, file);
    return file;
  }
  return undefined;
}

export function findBash(): string {
  const bash = findProgram('bash');
  if (!bash) throw new StepError('bash is not on the PATH. Install it: every step runs under it.');
  return bash;
}
