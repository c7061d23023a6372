import { basename, join, relative, resolve } from 'node:path';
import type { Targets } from '../../core/shell/command-targets.ts';
import { isInside, statOf } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { saveAgentWrite } from '../../host/store/records/agent-writes.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { placeOf } from './places.ts';
import type { Written } from './unapproved.ts';

type Copy = { source: string; copy: string };

/** The copies of an agent's code that a script is about to make, each with its source and destination. */
export function copiesOfCode(written: Written[], all: Targets[], cwd: string): Copy[] {
  return all
    .flatMap(({ copies }) => copies)
    .map(({ from, to, isClone }) => {
      const target = followed(resolve(cwd, to));
      const goesInside = !isClone && statOf(target)?.isDirectory();
      return { source: followed(resolve(cwd, from)), copy: goesInside ? join(target, basename(from)) : target };
    })
    .filter(({ source }) => written.some(({ fullPath, record }) => record.hasCode && isInside(fullPath, source)));
}

export function originalsOf(path: string, copies: Copy[]): string[] {
  return copies
    .filter(({ copy }) => isInside(copy, path))
    .map(({ source, copy }) => join(source, relative(copy, path)));
}

/**
 * Records each copy that a script made of an agent's code as that agent's write, even though the script ran none of it.
 */
export async function followCopies(run: ActiveRun, written: Written[], all: Targets[], cwd: string): Promise<void> {
  for (const { from, to, isClone } of all.flatMap(({ copies }) => copies)) {
    const source = followed(resolve(cwd, from));
    const found = written.find(
      ({ fullPath, record, tree }) =>
        record.hasCode && (isInside(fullPath, source) || (!isClone && !tree && isInside(source, fullPath))),
    );
    const [copy] = existing([join(resolve(cwd, to), basename(from)), resolve(cwd, to)]);
    if (!found || !copy) continue;
    const { pending, ignored: _, code: __, ...original } = found.record;
    const write = { ...original, ...placeOf(run, copy, true), since: pending?.since ?? original.since };
    await run.runtime.store.write(({ db }) => saveAgentWrite(db, write));
  }
}
