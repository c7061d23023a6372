import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StepError } from '../../core/errors.ts';
import { statOf } from '../../host/files.ts';
import type { Confinement } from '../../host/sandbox/bubblewrap.ts';
import { sandboxObstacle } from '../../host/sandbox/probe.ts';
import type { Runtime } from '../runtime.ts';

/** Whether steps run in a sandbox. Where `auto` finds none, the project's user is told the first time. */
export function hasSandbox({ settings, project, warn }: Runtime, _of: Confinement['of']): boolean {
  const { sandbox } = settings();
  if (sandbox === 'off') return false;
  const obstacle = sandboxObstacle();
  const told = join(project.storeDir, 'told-of-no-sandbox');
  if (!obstacle) {
    if (statOf(told)) rmSync(told, { force: true });
    return true;
  }
  const { problem, hint } = obstacle;
  if (sandbox === 'required') throw new StepError(`countersign.yaml requires a sandbox, but ${problem}. ${hint}`);
  if (!statOf(told)) {
    warn(`Steps run with no sandbox, because ${problem}. They can read and change all that you can. ${hint}`);
    writeFileSync(told, `${problem}\n`);
  }
  return false;
}
