import type { Actor } from '../access/actor.ts';
import type { RunCreated } from './run-events.ts';

/**
 * What can start a run, each with the fields of `run.created` that only it sets. A feature adds its own causes here,
 * with `declare module`.
 */
export interface RunCauses {
  manual: { kind: 'manual' };
  demo: { kind: 'demo' };
  /** A call over HTTP or MCP. `token` is the name of the token that the caller used, if it used one. */
  request: { kind: 'request'; token: string | undefined };
}

export type RunCause = RunCauses[keyof RunCauses];

/** How `run.created` records a cause. A request is recorded under the name of the channel that it came by. */
export function causeFields(
  { kind, ...fields }: RunCause,
  by: Actor,
): Pick<RunCreated, 'trigger' | 'token' | 'variant' | 'slot' | 'untrusted' | 'masks'> {
  return { trigger: kind === 'request' ? by.channel : kind, ...fields };
}

/** Whether a worker started a run by itself, so that no caller is waiting for its result. */
export function isUnattended({ actor }: { actor: Actor }): boolean {
  return actor.kind === 'timer';
}
