import type { NetworkSetting } from '../settings/network.ts';

import type { AttemptResult, AttemptStarted } from './run-events.ts';

/** Who wrote to a file or a folder. A script that was confined like an agent writes in that agent's name. */
export interface Authorship {
  agent: string;
  run: string;
  step: string;
  /** From the project. */
  path: string;
}

/** A file or a folder that an agent has written to, and that no person has approved since. */
export interface AgentWrite extends Authorship {
  /** Set if it matters to one run and its children only: it lies in their evidence, or holds nothing but data. */
  topRun?: string | undefined;
  hasCode: boolean;
  /** It is a repository or an agent's `workdir`, and so no part of the folder around it. */
  isSeparate: boolean;
  /** Tells a folder from a later one in the same place. */
  identity?: string | undefined;
  /** What the agent could connect to, beside its provider. */
  network: NetworkSetting;
  /** Set while the attempt goes on. `path` is then all that it may write, and `since` is a time on that disk. */
  pending?: { attempt: string; since: number; skipsRepositories: boolean } | undefined;
}

export function describeConfinement({ agent, run, step, path }: Authorship): string {
  return `It was confined like the agent "${agent}", since it runs in or from ${path}, which the step "${step}" of ${run} wrote to and no person has approved.`;
}

/** A script that worked before may fail only because it is confined, so its error says so. */
export function withConfinement(
  result: AttemptResult,
  attempt: Pick<AttemptStarted, 'confinedLike'> | undefined,
): AttemptResult {
  if (result.status !== 'failed' || !attempt?.confinedLike) return result;
  const wayOut =
    'For your usual reach, put a gate that reviews that content before it. "reads" and "network" grant single files and hosts.';
  return { ...result, error: `${result.error}\n${describeConfinement(attempt.confinedLike)} ${wayOut}` };
}
