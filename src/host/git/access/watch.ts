import { chmodSync, lstatSync, readdirSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { statOf } from '../../files/files.ts';
import { followed, inRealFolder, linksOn } from '../../sandbox/links.ts';
import { isHarmless, parseConfig } from './config.ts';
import { isThere, smallText } from './find.ts';

const MAX_LINKS = 40;

/** A path as it was before a turn. An existing folder is read-only in the sandbox, so it need only stay the same folder. */
export type Watched = { path: string } & (
  | { was: 'missing' }
  | { was: 'link'; to: string }
  | { was: 'file'; bytes: string; mode: number }
  | { was: 'folder'; identity: string }
);

/** When each thing was set aside. A turn that began while another ran may have taken it for the user's, and must not put it back. */
const rejected = new Map<string, number>();

/** Where a path leads, whether or not anything is there, and each link on the way. */
export function placesOf(path: string, depth = 0): string[] {
  const place = inRealFolder(path);
  const links = linksOn(dirname(path)).map((link) => link.path);
  if (!isThere(place) || !lstatSync(place).isSymbolicLink() || depth > MAX_LINKS) return [...links, place];
  return [...links, place, ...placesOf(resolve(dirname(place), readlinkSync(place)), depth + 1)];
}

export function watch(path: string): Watched {
  if (!isThere(path)) return { path, was: 'missing' };
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { path, was: 'link', to: readlinkSync(path) };
  if (stats.isFile()) return { path, was: 'file', bytes: smallText(path, 'latin1'), mode: stats.mode };
  return { path, was: 'folder', identity: identityOf(path) };
}

export function identityOf(path: string): string {
  const stats = statOf(path);
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

/** Makes a path what it was at the time `since`. Gives the paths that it had to change. */
export async function restore(before: Watched, since: number): Promise<string[]> {
  const { path } = before;
  // A new link on the way could lead anywhere, so nothing is touched through it.
  const link = linksOn(dirname(path))[0]?.path ?? danglingLinkAbove(path);
  if (link) return [setAside(link)];
  const now = watch(path);
  if (await isAsGood(now, before)) return [];
  if (now.was !== 'missing') setAside(path);
  if ((rejected.get(fingerprintOf(before)) ?? 0) >= since) return now.was === 'missing' ? [] : [path];
  if (before.was === 'link') symlinkSync(before.to, path);
  if (before.was === 'file') writeFileSync(path, before.bytes, { encoding: 'latin1', mode: before.mode, flag: 'wx' });
  return [path];
}

/** Renames something so that git passes it by. Nothing is removed, since the change may have been the user's own. */
export function setAside(path: string): string {
  const folder = dirname(path);
  chmodSync(folder, lstatSync(folder).mode | 0o700);
  let aside = `${path}.undone`;
  for (let count = 2; isThere(aside); count++) aside = `${path}.undone-${count}`;
  rejected.set(fingerprintOf(watch(path)), Date.now());
  renameSync(path, aside);
  return path;
}

function fingerprintOf(watched: Watched): string {
  return sha256(JSON.stringify(watched));
}

async function isAsGood(now: Watched, before: Watched): Promise<boolean> {
  if (JSON.stringify(now) === JSON.stringify(before)) return true;
  // What has gone runs nothing. A hook manager or `git worktree remove` may have been at work.
  if (now.was === 'missing') return before.was !== 'link';
  if (now.was === 'folder') return before.was === 'missing' && readdirSync(now.path).length === 0;
  if (now.was !== 'file' || before.was !== 'file' || !/^config(\.worktree)?$/.test(basename(now.path))) return false;
  // The user's own git replaces this file, as when they make a branch, and that takes the sandbox's mount off it.
  const [settings, earlier] = await Promise.all([parseConfig(now.bytes), parseConfig(before.bytes)]);
  const known = new Set(earlier?.map((setting) => setting.join('=')));
  return settings?.every((setting) => isHarmless(setting) || known.has(setting.join('='))) ?? false;
}

function danglingLinkAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (statOf(folder)) return undefined;
  return isThere(folder) ? followed(folder) : danglingLinkAbove(folder);
}
