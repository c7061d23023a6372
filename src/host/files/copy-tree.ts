import { constants } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, stat, symlink, utimes } from 'node:fs/promises';
import { codeOf } from '../../core/errors.ts';
import { sync } from './files.ts';

/** Names are read as bytes, because a name that is not UTF-8 cannot be opened as a string. */
const AS_BYTES = { encoding: 'buffer' } as const;
const SLASH = Buffer.from('/');

/**
 * Copies a folder that may be in use, syncs the copy to disk, and returns the number of files. Times, modes and links
 * are preserved. Pipes, sockets and files that vanish meanwhile are skipped. `fs.cp` fails on each of those, and does
 * not sync.
 */
export async function copyTree(
  from: string | Buffer,
  to: string | Buffer,
  beforeFile?: (source: Buffer, copy: Buffer) => void,
): Promise<number> {
  const folder = await stat(from).catch(unlessGone);
  const entries = await readdir(from, { ...AS_BYTES, withFileTypes: true }).catch(unlessGone);
  if (!folder || !entries) return 0;
  // The copy must be writable by its owner, so that it can be filled, moved and removed.
  await mkdir(to, { recursive: true, mode: (folder.mode & 0o777) | constants.S_IRWXU });
  let files = 0;
  for (const entry of entries) {
    const under = (parent: string | Buffer): Buffer => Buffer.concat([Buffer.from(parent), SLASH, entry.name]);
    const [source, copy] = [under(from), under(to)];
    try {
      if (entry.isDirectory()) files += await copyTree(source, copy, beforeFile);
      else if (entry.isSymbolicLink()) await symlink(await readlink(source, AS_BYTES), copy);
      else if (entry.isFile()) {
        beforeFile?.(source, copy);
        await copyWithTimes(source, copy);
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

export async function copyWithTimes(source: Buffer, copy: Buffer): Promise<void> {
  await copyFile(source, copy, constants.COPYFILE_FICLONE);
  const { atime, mtime } = await stat(source);
  await utimes(copy, atime, mtime);
}

export function unlessGone(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
}
