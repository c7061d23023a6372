import { constants } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, stat, symlink, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../core/errors.ts';
import { sync } from './files.ts';

/**
 * Copies a folder that may be in use, and puts the copy on the disk. Files keep their times, and links stay links.
 * Pipes, sockets and whatever vanishes meanwhile are left out. Gives the number of files.
 */
export async function copyTree(from: string, to: string): Promise<number> {
  const entries = await readdir(from, { withFileTypes: true }).catch(unlessGone);
  if (!entries) return 0;
  await mkdir(to, { recursive: true });
  let files = 0;
  for (const entry of entries) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    try {
      if (entry.isDirectory()) files += await copyTree(source, copy);
      else if (entry.isSymbolicLink()) await symlink(await readlink(source), copy);
      else if (entry.isFile()) {
        await copyFile(source, copy, constants.COPYFILE_FICLONE);
        const { atime, mtime } = await stat(source);
        await utimes(copy, atime, mtime);
        sync(copy);
        files++;
      }
    } catch (error) {
      unlessGone(error);
    }
  }
  sync(to);
  return files;
}

function unlessGone(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}
