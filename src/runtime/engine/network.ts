import { ownNetwork } from '../../core/definition/network.ts';
import type { TaskStep } from '../../core/definition/workflow.ts';
import type { Network } from '../../core/network/allow-list.ts';
import type { Runtime } from '../runtime.ts';
import type { Job } from './job.ts';

/** The network of a step's sandbox. `job.env` is the attempt's whole environment. */
export function stepNetwork({ settings }: Runtime, step: TaskStep, job: Job): Network {
  const hosts = ownNetwork(step, settings().agents);
  return hosts === 'open' || !job.services ? 'open' : { hosts, services: job.services(job.env ?? {}) };
}
