import { StepError } from '../../core/errors.ts';
import type { Network } from '../../core/network/allow-list.ts';
import { declaredNetwork, ownNetwork } from '../../core/settings/network.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import type { Job } from '../attempt/job.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import type { Runtime } from '../runtime.ts';

/** The network of a step's sandbox. `job.env` is the attempt's whole environment. */
export function stepNetwork(run: ActiveRun, step: TaskStep, job: Job): Network {
  const imposed = job.likeAgent?.network ?? run.purpose.place(run, step).network;
  const hosts = step.network ?? imposed ?? ownNetwork(step, run.runtime.settings().agents);
  return hosts === 'open' ? hosts : { hosts, services: job.services?.(job.env ?? {}) ?? [] };
}

/** With no sandbox, an agent's default list falls away with the rest. A limit that somebody wrote down does not. */
export function requireNoLimit({ settings }: Runtime, step: TaskStep): void {
  const declared = declaredNetwork(step, settings().agents);
  if (declared === undefined || declared === 'open') return;
  const wayOut = step.sandbox ? 'Turn the sandbox on ("countersign doctor" says how)' : 'Remove "sandbox: false"';
  throw new StepError(
    `The "network" of ${networkOwner(step)} cannot be enforced, because the step has no sandbox. ${wayOut}, or give the step "network: open".`,
  );
}

/** Where a step's `network` is written, or would be. */
export function networkOwner(step: TaskStep): string {
  return step.kind === 'agent' && !step.network
    ? `the agent "${step.agent}" in countersign.yaml`
    : `the step "${step.id}"`;
}
