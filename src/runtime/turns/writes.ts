import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { codeOf, StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { statOf } from '../../host/files.ts';
import { isGuarded } from '../../host/sandbox/layout.ts';
import type { TurnSetting } from './turn.ts';

const ROOTED = /^(~|\$STATE_DIR|\$RUN_WORKSPACE|\$WORKFLOW_DIR)(?:\/|$)/;

/** The full paths that a step's `writes` names. */
export function grantedPaths({ run, visit, context }: TurnSetting): string[] {
  const { project, evidence, environment } = run.runtime;
  const roots: Record<string, string> = {
    '~': environment.HOME ?? homedir(),
    $STATE_DIR: run.purpose.place(run, visit.step).env?.STATE_DIR ?? project.stateDir(run.state.workflow.name),
    $RUN_WORKSPACE: evidence.workspace(run.id),
    $WORKFLOW_DIR: run.folder,
  };
  return visit.step.writes.map((written) => {
    const given = render(written, context);
    if (!given.trim()) throw new StepError('A path in "writes" is empty.');
    const [prefix = '', root = ''] = ROOTED.exec(given) ?? [];
    const path = resolve(roots[root] ?? run.folder, given.slice(prefix.length));
    const real = followed(path);
    if (isGuarded(project, real))
      throw new StepError(`"writes" names ${project.shorten(real)}, which no step may change.`);
    return path;
  });
}

/** A sandbox can grant only what is there. A missing path becomes an empty file if it has an extension, or else a folder. */
export function createMissing(paths: string[]): void {
  for (const path of paths.filter((candidate) => !statOf(candidate))) {
    try {
      mkdirSync(extname(path) ? dirname(path) : path, { recursive: true });
      if (extname(path)) writeFileSync(path, '', { flag: 'wx' });
    } catch (error) {
      throw new StepError(`"writes" names ${path}, which is not there and cannot be made (${codeOf(error)}).`);
    }
  }
}

/** A path with its links followed, as far as it exists. */
function followed(path: string): string {
  return statOf(path) ? realpathSync(path) : join(followed(dirname(path)), basename(path));
}
