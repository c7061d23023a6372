import { realpathSync } from 'node:fs';
import { isInside, statOf } from '../files.ts';

/** `scratch` is an empty folder whose content is thrown away. */
export interface Mount {
  path: string;
  as: 'writable' | 'read-only' | 'scratch' | 'unreadable' | 'blank';
}

export interface Layout {
  writable: string[];
  readOnly: string[];
  /** Private and empty. Other mounts may show through. */
  scratch: string[];
  /** Nothing shows through these. */
  hidden: string[];
}

/**
 * Mounts in the order that they must be made. A deeper path overrides a shallower one, and of two equal paths the
 * stricter wins. Links are followed first, and what is not there is left out: mounting on it would create it.
 */
export function arrange(layout: Layout): Mount[] {
  const hidden = existing(layout.hidden);
  const isShown = (path: string): boolean => !hidden.some((place) => isInside(place, path));
  const mounts = new Map<string, Mount['as']>();
  for (const path of existing(layout.scratch)) mounts.set(path, 'scratch');
  for (const path of existing(layout.writable).filter(isShown)) mounts.set(path, 'writable');
  for (const path of existing(layout.readOnly).filter(isShown)) mounts.set(path, 'read-only');
  for (const path of hidden) mounts.set(path, statOf(path)?.isDirectory() ? 'scratch' : 'unreadable');
  return [...mounts].map(([path, as]) => ({ path, as })).sort((a, b) => a.path.length - b.path.length);
}

/** The real paths of those that are there. */
export function existing(paths: string[]): string[] {
  return paths.filter(statOf).map((path) => realpathSync.native(path));
}
