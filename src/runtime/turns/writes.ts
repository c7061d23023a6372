import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { codeOf, StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { list } from '../../core/text/words.ts';
import { isDiskFull } from '../../host/disk/disk.ts';
import { statOf } from '../../host/files/files.ts';
import { followed } from '../../host/files/links.ts';
import { isGuarded } from '../../host/sandbox/layout/project-layout.ts';
import { fullPath, refusePlantedLink, rootsOf } from '../step-inputs/paths.ts';
import type { TurnOptions } from './turn.ts';

interface Granted {
  path: string;
  /** What to make if it is missing: an empty file, or else a folder. */
  isFile: boolean;
}

/** The full paths that a step's `writes` names. */
export function grantedPaths({ run, visit, context }: TurnOptions): Granted[] {
  const { project } = run.runtime;
  const roots = rootsOf(run, visit.step);
  return visit.step.writes.map((written) => {
    const given = render(written, context);
    if (!given.trim()) throw new StepError('A path in "writes" is empty.');
    const path = fullPath(given, run.folder, roots);
    if (path === undefined) {
      const known = list(Object.keys(roots).map((name) => `$${name}`));
      throw new StepError(`"writes" names ${given}, but the only variables that it knows are ${known}.`);
    }
    const real = followed(path);
    if (isGuarded(project, real))
      throw new StepError(`"writes" names ${project.shorten(real)}, which no step may change.`);
    refusePlantedLink(run, 'writes', path);
    return { path, isFile: extname(path) !== '' && !Object.values(roots).includes(path) && !given.endsWith('/') };
  });
}

/** A sandbox can grant only what is there. */
export function createMissing(granted: Granted[]): void {
  for (const { path, isFile } of granted.filter((grant) => !statOf(grant.path))) {
    try {
      mkdirSync(isFile ? dirname(path) : path, { recursive: true });
      if (isFile) writeFileSync(path, '', { flag: 'wx' });
    } catch (error) {
      if (isDiskFull(error)) throw error;
      throw new StepError(`"writes" names ${path}, which is not there and cannot be made (${codeOf(error)}).`);
    }
  }
}
