import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NoSandbox } from '../../core/errors.ts';
import { statOf } from '../../host/files/files.ts';
import { sandboxObstacle } from '../../host/sandbox/availability/probe.ts';
import type { Confinement } from '../../host/sandbox/confinement.ts';
import type { Runtime } from '../runtime.ts';

/**
 * Whether a step runs in a sandbox. If `sandbox: auto` finds none, agents are refused, and scripts run with a one-time
 * warning.
 */
export function hasSandbox(runtime: Runtime, of: Confinement['of']): boolean {
  const { settings, project, warn } = runtime;
  if (settings().sandbox === 'off') return false;
  const refusal = whyRefused(runtime, of);
  if (refusal) throw new NoSandbox(refusal);
  const obstacle = sandboxObstacle();
  const told = join(project.storeDir, 'told-of-no-sandbox');
  if (!obstacle) {
    if (statOf(told)) rmSync(told, { force: true });
    return true;
  }
  const { problem, hint } = obstacle;
  if (!statOf(told)) {
    warn(`Scripts run with no sandbox, because ${problem}. They can read and change all that you can. ${hint}`);
    writeFileSync(told, `${problem}\n`);
  }
  return false;
}

/** Why a step that has not opted out of the sandbox cannot start on this host, if it cannot. */
export function whyRefused({ settings }: Pick<Runtime, 'settings'>, of: Confinement['of']): string | undefined {
  const { sandbox } = settings();
  const obstacle = sandbox === 'required' || (sandbox === 'auto' && of === 'agent') ? sandboxObstacle() : undefined;
  if (!obstacle) return undefined;
  const { problem, hint } = obstacle;
  return sandbox === 'required'
    ? `countersign.yaml requires a sandbox, but ${problem}. ${hint}`
    : `An agent, and what it wrote, runs only in a sandbox, but ${problem}. "countersign doctor" prints the fix. To run with all your access instead, set "sandbox: off" in countersign.yaml, or "sandbox: false" on the step.`;
}
