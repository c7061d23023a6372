import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { StepError } from '../../../core/errors.ts';
import { currentHash, nearestExisting, statOf, sync, walk } from '../../files/files.ts';
import { followed, realPathOf } from '../../files/links.ts';
import { newId } from '../../ids.ts';
import { reviewedObjectsOf } from './layout.ts';

/** Stores a commit among a checkout's reviewed objects, and returns its id. Storing it again changes nothing. */
export function storeCommit(checkout: string, text: string): string {
  const object = Buffer.from(`commit ${Buffer.byteLength(text)}\0${text}`);
  // A commit starts with the id of its tree, whose length tells which hash the repository uses.
  const id = createHash(/^tree \w{64}\n/.test(text) ? 'sha256' : 'sha1')
    .update(object)
    .digest('hex');
  replaceFile(objectFile(checkout, id), (draft) => writeFileSync(draft, deflateSync(object), { mode: 0o444 }));
  return id;
}

export function isReviewedObject(checkout: string, id: string): boolean {
  return statOf(objectFile(checkout, id)) !== undefined;
}

/** Keeps the content of a reviewed LFS file, since a tree has only a pointer to it. False if it has another hash now. */
export async function storeLfsFile(checkout: string, file: Buffer, sha256: string): Promise<boolean> {
  const path = join(reviewedLfsOf(checkout), sha256.slice(0, 2), sha256.slice(2, 4), sha256);
  if (statOf(path)) return true;
  replaceFile(path, (draft) => copyFileSync(file, draft));
  if ((await currentHash(path)) === sha256) return true;
  rmSync(path);
  return false;
}

/** Puts the reviewed LFS files where a push uploads them from, in place of anything else that has their names. */
export async function supplyLfsFiles(checkout: string): Promise<void> {
  const reviewed = reviewedLfsOf(checkout);
  for (const { path, entry } of statOf(reviewed) ? walk(reviewed) : []) {
    const target = join(followed(checkout), '.git', 'lfs', 'objects', path);
    if (!/^[0-9a-f]{64}$/.test(entry.name) || (await currentHash(target)) === entry.name) continue;
    const folder = nearestExisting(dirname(target));
    if (realPathOf(folder) !== folder) throw new StepError(`${folder} leads out of its checkout. Remove the link.`);
    replaceFile(target, (draft) => copyFileSync(join(reviewed, path), draft));
  }
}

function objectFile(checkout: string, id: string): string {
  return join(reviewedObjectsOf(checkout), id.slice(0, 2), id.slice(2));
}

function reviewedLfsOf(checkout: string): string {
  return join(dirname(reviewedObjectsOf(checkout)), 'lfs-files');
}

function replaceFile(path: string, write: (draft: string) => void): void {
  const draft = join(dirname(path), newId('tmp_obj'));
  mkdirSync(dirname(path), { recursive: true });
  write(draft);
  sync(draft);
  renameSync(draft, path);
  for (const folder of [dirname(path), dirname(dirname(path))]) sync(folder);
}
