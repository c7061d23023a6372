import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { StepError } from '../../../core/errors.ts';
import { isNeverCopied, WHOLE_STATE } from '../../../core/staging/copy-scope.ts';
import { walk } from '../../../host/files/files.ts';
import type { Project } from '../../../host/project/project.ts';
import { readSource } from '../../../host/project/source.ts';
import { copyFolder } from '../../../host/staging/copy.ts';
import { faultOf } from '../../../host/staging/faults.ts';
import { ladderDir } from '../ladder/folder.ts';
import { UPGRADE_LIMITS } from '../model/limits.ts';
import type { Rung } from '../model/rung.ts';
import type { Climber } from '../runner/context.ts';

/**
 * What `STATE_DIR` is for a rung that gets no copy of the state. Nothing can be read or made there, and the error says
 * what to do. In an empty folder, a migration would find no work and pass.
 */
export const NO_STATE = '/dev/null/not-copied-since-the-rung-does-not-name-STATE_DIR';

/**
 * Has `copy` copy the workflow's state for some rungs. A state that is large, or cannot be copied, must not hold up
 * rungs that have nothing to do with it, so for those this gives null.
 */
export async function copyingState<T>(
  { runtime, stateDir }: Climber,
  rungs: Rung[],
  copy: (stateDir: string) => Promise<T>,
): Promise<T | null> {
  if (stateDir === null) return null;
  const isNeeded = namesState(runtime.project, rungs);
  try {
    mkdirSync(stateDir, { recursive: true });
    return isNeeded || isSmall(stateDir) ? await copy(stateDir) : null;
  } catch (error) {
    const fault = faultOf(error);
    if (isNeeded) throw new StepError(`$STATE_DIR could not be copied. ${fault}`);
    return null;
  }
}

/** Gives the path of the copy. */
export async function copyState(from: string, to: string): Promise<string> {
  return (await copyFolder(from, to, WHOLE_STATE)).dir;
}

/** Looks in the rungs, and in every script or prompt in `upgrades/`, since one may call another. */
function namesState(project: Project, rungs: Rung[]): boolean {
  const texts = rungs.map(({ steps, verify }) => JSON.stringify([steps, verify]));
  for (const { path, entry } of walk(ladderDir(project), isNeverCopied)) {
    if (entry.isDirectory() || /^[^/]*\.ya?ml$/i.test(path)) continue;
    const source = readSource(project, join(ladderDir(project), path));
    if ('text' in source) texts.push(source.text);
  }
  return texts.some((text) => text.includes('STATE_DIR'));
}

function isSmall(folder: string): boolean {
  let files = 0;
  let bytes = 0;
  for (const { path } of walk(folder)) {
    bytes += lstatSync(join(folder, path), { throwIfNoEntry: false })?.size ?? 0;
    if (++files > UPGRADE_LIMITS.unnamedStateFiles || bytes > UPGRADE_LIMITS.unnamedStateBytes) return false;
  }
  return true;
}
