import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { statOf } from '../../files/files.ts';
import { contains, foldersAbove, linksOn, realPathOf } from '../../files/links.ts';

/** What a process finds at a path and below it, until a deeper mount says otherwise. */
export type Mount =
  /** The host's own file or folder. With `from`, that other path is shown in its place. */
  | { path: string; as: 'writable' | 'read-only'; from?: string }
  /**
   * An empty folder. What is written in a `scratch` one is thrown away, and an `empty` one is read-only. A program
   * that tries to read all of a closed one fails.
   */
  | { path: string; as: 'scratch' | 'empty'; isClosed?: true }
  /** A file that cannot be opened. A program that walks its folder may pass over it, unless it is closed. */
  | { path: string; as: 'unreadable'; isClosed?: true }
  /** A file that looks empty. */
  | { path: string; as: 'blank' }
  /** A folder that cannot be renamed or removed. This says nothing of what is in it. */
  | { path: string; as: 'fixed' }
  /** One of the host's links, in a folder that is otherwise not shown. */
  | { path: string; as: 'link'; to: string };

/**
 * The rules that mounts are made from. A deeper path overrides a shallower one. For the same path, the later key here
 * wins.
 */
export interface Layout {
  scratch?: string[];
  /** Shown read-only, unless something around them shows them already. */
  visible?: string[];
  writable?: string[];
  /** Made read-only if they would otherwise be writable. A path that was not visible stays so. */
  readOnly?: string[];
  /** Folders that look empty, except for paths inside them that another rule shows. */
  emptied?: string[];
  /** Paths that show the content of `from`, if they are visible at all. */
  replaced?: { path: string; from: string }[];
  /** Files that look empty. */
  blanked?: string[];
  /** Files and folders that cannot be opened, so that a program fails and does not take them to be empty. */
  closed?: string[];
  /** Paths that cannot be read. No other rule can show anything inside them. */
  hidden?: string[];
}

type Rule = { path: string; kind: keyof Layout; from?: string };

/**
 * Turns a layout into mounts, in the order that they must be made. A script starts from a writable host, and an agent
 * from an empty one. Links are resolved first. A missing path is left out, since mounting on it would create it.
 */
export function arrangeMounts(of: 'script' | 'agent', layout: Layout): Mount[] {
  const mounts = new Map<string, Mount>();
  const stateOf = (places: string[]): Mount['as'] =>
    places.map((place) => mounts.get(place)?.as).find(Boolean) ?? (of === 'script' ? 'writable' : 'empty');
  const around = (path: string): Mount['as'] => stateOf(foldersAbove(path));

  const rules = rulesOf(layout);
  for (const rule of rules) {
    const mount = mountFor(rule, stateOf([rule.path, ...foldersAbove(rule.path)]));
    if (mount) mounts.set(rule.path, mount);
  }
  const named = of === 'agent' ? [...(layout.visible ?? []), ...(layout.writable ?? [])] : [];
  const links = new Map(named.flatMap(linksOn).map((link) => [link.path, link]));
  const missingLinks = [...links.values()].filter(({ path }) => !isShown(around(path)));
  // A step that could rename a parent of a protected path could put its own folder there, so those parents are fixed.
  const guarded = [...mounts.values()].filter(({ as }) => as !== 'writable' && as !== 'scratch');
  const movable = [...new Set(guarded.flatMap(({ path }) => foldersAbove(path).slice(0, -1)))].filter(
    (folder) => !mounts.has(folder) && around(folder) === 'writable' && canWrite(dirname(folder)),
  );
  return [
    ...mounts.values(),
    ...missingLinks.map((link): Mount => ({ ...link, as: 'link' })),
    ...movable.map((path): Mount => ({ path, as: 'fixed' })),
  ];
}

/** How a real path appears in the sandbox, going by the deepest mount at or above it. */
export function stateAt(of: 'script' | 'agent', mounts: Mount[], path: string): Mount['as'] {
  const isAround = (mount: Mount): boolean => mount.as !== 'fixed' && contains(mount.path, path);
  return mounts.findLast(isAround)?.as ?? (of === 'script' ? 'writable' : 'empty');
}

/** The real paths of those that exist. */
export function existing(paths: string[]): string[] {
  return paths.flatMap((path) => realPathOf(path) ?? []);
}

function rulesOf(layout: Layout): Rule[] {
  const hidden = existing(layout.hidden ?? []);
  const rules: Rule[] = [
    ...(['scratch', 'visible', 'writable', 'readOnly', 'emptied', 'blanked', 'closed'] as const).flatMap((kind) =>
      existing([...new Set(layout[kind])]).map((path) => ({ path, kind })),
    ),
    ...(layout.replaced ?? []).flatMap(({ path, from }) =>
      existing([path]).map((real): Rule => ({ path: real, kind: 'replaced', from })),
    ),
  ];
  return [
    ...rules.filter(({ path }) => !hidden.some((place) => contains(place, path))),
    ...hidden.map((path): Rule => ({ path, kind: 'hidden' })),
  ].sort((a, b) => a.path.length - b.path.length);
}

/** Undefined if the rule changes nothing about what is there already. */
function mountFor({ path, kind, from = path }: Rule, already: Mount['as']): Mount | undefined {
  switch (kind) {
    case 'scratch':
      return { path, as: 'scratch' };
    case 'visible':
      return isShown(already) ? undefined : { path, as: 'read-only' };
    case 'writable':
      return already === 'writable' ? undefined : { path, as: 'writable' };
    case 'readOnly':
      return already === 'writable' ? { path, as: 'read-only' } : undefined;
    case 'emptied':
      return already === 'empty' ? undefined : { path, as: 'empty' };
    case 'replaced':
      return isShown(already) ? { path, as: 'read-only', from } : undefined;
    case 'blanked':
      return isShown(already) ? { path, as: 'blank' } : undefined;
    case 'closed':
      if (!isShown(already)) return undefined;
      return { path, as: statOf(path)?.isDirectory() ? 'empty' : 'unreadable', isClosed: true };
    case 'hidden':
      return isShown(already) ? { path, as: statOf(path)?.isDirectory() ? 'scratch' : 'unreadable' } : undefined;
  }
}

function isShown(as: Mount['as']): boolean {
  return as === 'writable' || as === 'read-only';
}

function canWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
