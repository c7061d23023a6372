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

/**
 * Without a sandbox, an agent's default allow-list is not enforced. A limit that the user has declared must not be
 * ignored, so the step is refused.
 */
export function requireNoLimit({ settings }: Runtime, step: TaskStep): void {
  const declared = declaredNetwork(step, settings().agents);
  if (declared === undefined || declared === 'open') return;
  const wayOut = step.sandbox ? 'Turn the sandbox on ("countersign doctor" says how)' : 'Remove "sandbox: false"';
  throw new StepError(
    `The "network" of ${networkOwner(step)} cannot be enforced, because the step has no sandbox. ${wayOut}, or give the step "network: open".`,
  );
}

/** Names the place where a step's `network` is declared, or should be. */
export function networkOwner(step: TaskStep): string {
  return step.kind === 'agent' && !step.network
    ? `the agent "${step.agent}" in countersign.yaml`
    : `the step "${step.id}"`;
}
