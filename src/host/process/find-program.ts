import { delimiter, resolve } from 'node:path';
import { statOf } from '../files.ts';

const EXECUTABLE_BITS = 0o111;

const found = new Map<string, string>();

/** The full path of a program on a PATH, which is our own unless another is given. */
export function findProgram(name: string, path = process.env.PATH ?? '/usr/bin:/bin'): string | undefined {
  const key = `${name}\0${path}`;
  const known = found.get(key);
  if (known && statOf(known)) return known;
  for (const folder of path.split(delimiter).filter(Boolean)) {
    const file = resolve(folder, name);
    const stats = statOf(file);
    if (!stats?.isFile() || (stats.mode & EXECUTABLE_BITS) === 0) continue;
    found.set(key, file);
    return file;
  }
  return undefined;
}
