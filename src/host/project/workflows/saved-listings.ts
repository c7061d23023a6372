import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { fileVersion } from '../../files/files.ts';
import { writeWhole } from '../../files/write-whole.ts';
import type { Project } from '../project.ts';
import { type CacheEntry, workflowCache } from './workflow-cache.ts';

/** A project that has never run is left untouched, unless it has so many workflows that reading them is slow. */
const MANY_WORKFLOWS = 100;

interface Saved {
  /** The version of every file that was read, and of the program that read them. */
  versions: Map<string, string>;
  entries: CacheEntry[];
}

/**
 * Does some work that only looks at every workflow, using the listings that an earlier command saved. A workflow's rules
 * can depend on another workflow's file, so a change to any file discards them all.
 */
export async function withSavedListings<T>(project: Project, work: () => Promise<T>): Promise<T> {
  const cache = workflowCache(project);
  // Steps cannot see the store's folder, so none can change what a person is told.
  const file = join(project.storeDir, 'listings');
  const shared = [fileURLToPath(import.meta.url), project.settingsFile].map(
    (path) => [path, fileVersion(path)] as const,
  );
  const saved = read(file);
  const isCurrent =
    saved !== undefined &&
    shared.every(([path]) => saved.versions.has(path)) &&
    [...saved.versions].every(([path, version]) => fileVersion(path) === version);
  if (isCurrent) cache.adopt(saved.entries);

  const result = await work();

  const entries = cache.entries();
  const versions = new Map([...shared, ...entries.flatMap((entry) => [...entry.versions])]);
  if (!isCurrent || versions.size !== saved.versions.size)
    write(project, file, { versions, entries: entries.filter(canBeSaved) });
  return result;
}

/** An error may be about a file whose version is not tracked, and a copy of an instance of a class loses its methods. */
function canBeSaved({ listing }: CacheEntry): boolean {
  try {
    return listing.errors.length === 0 && isDeepStrictEqual(structuredClone(listing), listing);
  } catch {
    return false;
  }
}

function read(file: string): Saved | undefined {
  try {
    return deserialize(readFileSync(file));
  } catch {
    return undefined;
  }
}

function write(project: Project, file: string, saved: Saved): void {
  try {
    if (saved.entries.length >= MANY_WORKFLOWS) {
      project.prepare();
      mkdirSync(project.storeDir, { recursive: true, mode: 0o700 });
    }
    writeWhole(file, serialize(saved), { mode: 0o600 });
  } catch {
    // This fails on a full disk, or in a small project that has no store yet. The next command then reads the workflows.
  }
}
