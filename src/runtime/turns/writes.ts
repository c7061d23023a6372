import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { codeOf, StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { list } from '../../core/words.ts';
import { isDiskFull } from '../../host/disk.ts';
import { statOf } from '../../host/files.ts';
import { isGuarded } from '../../host/sandbox/layout.ts';
import type { TurnSetting } from './turn.ts';

const ROOTED = /^(?:~|\$(\w+)|\$\{(\w+)\})(?:\/+|$)/;

interface Granted {
  path: string;
  /** What to make if it is missing: an empty file, or else a folder. */
  isFile: boolean;
}

/** The full paths that a step's `writes` names. */
export function grantedPaths({ run, visit, context }: TurnSetting): Granted[] {
  const { project, evidence, environment } = run.runtime;
  const roots = new Map([
    ['HOME', environment.HOME ?? homedir()],
    ['STATE_DIR', run.purpose.place(run, visit.step).env?.STATE_DIR ?? project.stateDir(run.state.workflow.name)],
    ['RUN_WORKSPACE', evidence.workspace(run.id)],
    ['WORKFLOW_DIR', run.folder],
  ]);
  return visit.step.writes.map((written) => {
    const given = render(written, context);
    if (!given.trim()) throw new StepError('A path in "writes" is empty.');
    const [prefix = '', bare, braced] = ROOTED.exec(given) ?? [];
    const root = prefix ? roots.get(bare ?? braced ?? 'HOME') : run.folder;
    if (root === undefined) {
      const known = list([...roots.keys()].map((name) => `$${name}`));
      throw new StepError(`"writes" names ${given}, but the only variables that it knows are ${known}.`);
    }
    const path = resolve(root, given.slice(prefix.length));
    const real = followed(path);
    if (isGuarded(project, real))
      throw new StepError(`"writes" names ${project.shorten(real)}, which no step may change.`);
    return { path, isFile: extname(path) !== '' && path !== root && !given.endsWith('/') };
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

/** A path with its links followed, as far as it exists. */
function followed(path: string): string {
  return statOf(path) ? realpathSync(path) : join(followed(dirname(path)), basename(path));
}
