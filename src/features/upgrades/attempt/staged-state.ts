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
import type { UpgradeContext } from '../runner/context.ts';

/**
 * The `STATE_DIR` of a rung that gets no copy of the state. Any use of this path fails, with an error that names the
 * cause. With an empty folder instead, a migration would find nothing to do and pass.
 */
export const NO_STATE = '/dev/null/not-copied-since-the-rung-does-not-name-STATE_DIR';

/**
 * Calls `copy` on the workflow's state folder. Returns null if the rungs do not mention `STATE_DIR` and the state is
 * too large or cannot be copied, so that it does not block upgrades that never use it.
 */
export async function copyStateIfUseful<T>(
  { runtime, stateDir }: UpgradeContext,
  rungs: Rung[],
  copy: (stateDir: string) => Promise<T>,
): Promise<T | null> {
  if (stateDir === null) return null;
  const isNeeded = mentionsStateDir(runtime.project, rungs);
  try {
    mkdirSync(stateDir, { recursive: true });
    return isNeeded || isSmall(stateDir) ? await copy(stateDir) : null;
  } catch (error) {
    const fault = faultOf(error);
    if (isNeeded) throw new StepError(`$STATE_DIR could not be copied. ${fault}`);
    return null;
  }
}

/** Returns the path of the copy. */
export async function copyState(from: string, to: string): Promise<string> {
  return (await copyFolder(from, to, WHOLE_STATE)).dir;
}

/**
 * Whether the rungs may use `STATE_DIR`. It searches every script and prompt in `upgrades/`, since one may call
 * another.
 */
function mentionsStateDir(project: Project, rungs: Rung[]): boolean {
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
