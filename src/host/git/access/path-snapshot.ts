import { chmodSync, lstatSync, readdirSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { sha256 } from '../../../core/hash.ts';
import { statOf } from '../../files/files.ts';
import { followed, inRealFolder, linksOn } from '../../files/links.ts';
import { isHarmless, parseConfig } from './config.ts';
import { isThere, readSettingsFile } from './find.ts';

const MAX_LINKS = 40;

/** A path as it was before a turn. An existing folder is read-only in the sandbox, so it need only stay the same folder. */
export type PathSnapshot = { path: string } & (
  | { was: 'missing' }
  | { was: 'link'; to: string }
  | { was: 'file'; bytes: string; mode: number }
  | { was: 'folder'; identity: string }
);

/**
 * When each thing was set aside, by its fingerprint. A turn that began during another may have recorded that turn's
 * change as the user's own, and must not restore it.
 */
const rejected = new Map<string, number>();

/** Where a path leads, whether or not anything is there, and each link on the way. */
export function placesOf(path: string, depth = 0): string[] {
  const place = inRealFolder(path);
  const links = linksOn(dirname(path)).map((link) => link.path);
  if (!isThere(place) || !lstatSync(place).isSymbolicLink() || depth > MAX_LINKS) return [...links, place];
  return [...links, place, ...placesOf(resolve(dirname(place), readlinkSync(place)), depth + 1)];
}

export function snapshotOf(path: string): PathSnapshot {
  if (!isThere(path)) return { path, was: 'missing' };
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { path, was: 'link', to: readlinkSync(path) };
  if (stats.isFile()) return { path, was: 'file', bytes: readSettingsFile(path, 'latin1'), mode: stats.mode };
  return { path, was: 'folder', identity: identityOf(path) };
}

export function identityOf(path: string): string {
  const stats = statOf(path);
  return `${stats?.ino} ${stats?.birthtimeMs}`;
}

/** Restores a path from its snapshot, which was taken at the time `since`. Returns the paths that it had to change. */
export async function restore(before: PathSnapshot, since: number): Promise<string[]> {
  const { path } = before;
  // A new link on the way could lead anywhere, so nothing is touched through it.
  const link = linksOn(dirname(path))[0]?.path ?? danglingLinkAbove(path);
  if (link) return [setAside(link)];
  const now = snapshotOf(path);
  if (await isAcceptable(now, before)) return [];
  if (now.was !== 'missing') setAside(path);
  if ((rejected.get(fingerprintOf(before)) ?? 0) >= since) return now.was === 'missing' ? [] : [path];
  if (before.was === 'link') symlinkSync(before.to, path);
  if (before.was === 'file') writeFileSync(path, before.bytes, { encoding: 'latin1', mode: before.mode, flag: 'wx' });
  return [path];
}

/** Renames a path so that git ignores it. Nothing is deleted, since the user may have made the change. */
export function setAside(path: string): string {
  const folder = dirname(path);
  chmodSync(folder, lstatSync(folder).mode | 0o700);
  let aside = `${path}.undone`;
  for (let count = 2; isThere(aside); count++) aside = `${path}.undone-${count}`;
  rejected.set(fingerprintOf(snapshotOf(path)), Date.now());
  renameSync(path, aside);
  return path;
}

function fingerprintOf(watched: PathSnapshot): string {
  return sha256(JSON.stringify(watched));
}

async function isAcceptable(now: PathSnapshot, before: PathSnapshot): Promise<boolean> {
  if (JSON.stringify(now) === JSON.stringify(before)) return true;
  // A missing file cannot run anything, and a hook manager or `git worktree remove` may well have removed it.
  if (now.was === 'missing') return before.was !== 'link';
  if (now.was === 'folder') return before.was === 'missing' && readdirSync(now.path).length === 0;
  if (now.was !== 'file' || before.was !== 'file' || !/^config(\.worktree)?$/.test(basename(now.path))) return false;
  // The user's own git replaces this file, as when they make a branch, and the sandbox's mount is then lost. So a
  // change is accepted if every new setting is harmless.
  const [settings, earlier] = await Promise.all([parseConfig(now.bytes), parseConfig(before.bytes)]);
  const known = new Set(earlier?.map((setting) => setting.join('=')));
  return settings?.every((setting) => isHarmless(setting) || known.has(setting.join('='))) ?? false;
}

function danglingLinkAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (statOf(folder)) return undefined;
  return isThere(folder) ? followed(folder) : danglingLinkAbove(folder);
}
