import { chmodSync, lstatSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { LIMITS } from '../../core/limits.ts';
import { type CopyScope, inScope, isNeverCopied, matcher, WHOLE_FOLDER } from '../../core/staging/copy-scope.ts';
import type { Entry } from '../../core/staging/promotion.ts';
import { count, formatBytes } from '../../core/text/words.ts';
import { walk } from '../files/files.ts';
import { copyEntry, entryAt, type Tree } from './tree.ts';

/** A folder that only the engine writes, and what is in it. */
export interface Copy {
  dir: string;
  tree: Tree;
}

/** Copies the paths of a folder that are in a scope. Unlike `copyTree`, it hashes what it writes, and does not sync. */
export async function copyFolder(from: string, to: string, scope: CopyScope = WHOLE_FOLDER): Promise<Copy> {
  const root = realpathSync.native(from);
  const paths = pathsToCopy(root, scope);
  mkdirSync(to, { recursive: true });
  return collect(to, paths, (path) => copyEntry(root, path, join(to, path)));
}

/** Reads and hashes an existing copy. */
export function openCopy(dir: string, scope: CopyScope = WHOLE_FOLDER): Promise<Copy> {
  const root = realpathSync.native(dir);
  return collect(root, pathsToCopy(root, scope), (path) => entryAt(root, path));
}

/** For each pattern, finds the first file in the folder that matches it but is outside the scope. */
export function findLeftOut(folder: string, scope: CopyScope, patterns: string[]): string[] {
  const isInScope = inScope(scope);
  const leftOut: string[] = [];
  for (const { path, entry } of patterns.length > 0 ? walk(folder, isNeverCopied) : [])
    if (!entry.isDirectory() && !isInScope(path)) leftOut.push(path);
  return patterns.flatMap((pattern) => leftOut.find(matcher([pattern])) ?? []);
}

export function hashOfCopy({ tree }: Copy): string {
  return sha256(JSON.stringify([...tree]));
}

export function writeInCopy({ dir, tree }: Copy, path: string, content: Buffer, mode: number): Entry {
  rmSync(join(dir, path), { force: true });
  writeFileSync(join(dir, path), content, { flag: 'wx' });
  chmodSync(join(dir, path), mode);
  const entry = { kind: 'file', hash: sha256(content), mode } as const;
  tree.set(path, entry);
  return entry;
}

async function collect(dir: string, paths: string[], read: (path: string) => Promise<Entry | null>): Promise<Copy> {
  const tree: Tree = new Map();
  for (const path of paths) {
    const entry = await read(path);
    if (entry) tree.set(path, entry);
  }
  return { dir: realpathSync.native(dir), tree };
}

/** The paths to copy, each after its folder. A folder in which everything is left out is left out too. */
function pathsToCopy(root: string, scope: CopyScope): string[] {
  const isInScope = inScope(scope);
  const paths = new Set<string>();
  const add = (path: string): void => {
    if (dirname(path) !== '.' && !paths.has(dirname(path))) add(dirname(path));
    paths.add(path);
  };
  let bytes = 0;
  for (const { path, entry } of walk(root, scope.isVerbatim ? undefined : isNeverCopied)) {
    if (!isInScope(path) || (entry.isDirectory() && readdirSync(join(root, path)).length > 0)) continue;
    if (path.includes('\ufffd') && !lstatSync(join(root, path), { throwIfNoEntry: false }))
      throw new StepError(`The name of ${path} is not UTF-8, so the file cannot be copied. Rename it.`);
    add(path);
    bytes += lstatSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0;
    if (!scope.isVerbatim && (paths.size > LIMITS.stagedFiles || bytes > LIMITS.stagedBytes)) {
      const limits = `${count(LIMITS.stagedFiles, 'file')} or ${formatBytes(LIMITS.stagedBytes)}`;
      throw new StepError(
        `A staged copy holds up to ${limits}. Move the data to $STATE_DIR, or list the files that are needed under "only".`,
      );
    }
  }
  return [...paths];
}
