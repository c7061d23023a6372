import type { NetworkSetting } from '../settings/network.ts';

import type { AttemptResult, AttemptStarted } from './run-events.ts';

/**
 * Which agent wrote to a file or a folder. The writes of a script that was confined like an agent count as that
 * agent's.
 */
export interface Authorship {
  agent: string;
  run: string;
  step: string;
  /** Relative to the project's root. */
  path: string;
}

/** A file or a folder that an agent has written to, and that no person has approved since. */
export interface AgentWrite extends Authorship {
  /**
   * The id of a top-level run, if the write matters only to that run and its children. That is so if it is inside their
   * evidence, or has no code in it.
   */
  topRun?: string | undefined;
  hasCode: boolean;
  /** When the earliest turn that left this code began, by the file system's clock. */
  since?: number | undefined;
  /**
   * The code that has changed since then, as paths relative to `path`. It is listed when it must first be hidden from a
   * script.
   */
  code?: string[] | undefined;
  /** The path is a repository or an agent's `workdir`, so it does not count as part of the folder around it. */
  isSeparate: boolean;
  /** Distinguishes this folder from one that is later created at the same path. */
  identity?: string | undefined;
  /** The same, of the project's data folder. In a copy of the project every folder is new, so `identity` says nothing. */
  projectIdentity?: string | undefined;
  /** The identity of the workflow's folder that the path is in, by which that folder is found after it has been moved. */
  workflowIdentity?: string | undefined;
  /**
   * Set if the record covers only the code that git ignores under `path`. A git review does not show that code, so its
   * approval leaves this record in place. Each entry has a path relative to `path`, and a folder's identity.
   */
  ignored?: { path: string; identity?: string | undefined }[] | undefined;
  /** What the agent was allowed to connect to, apart from its model provider. */
  network: NetworkSetting;
  /**
   * Set while the attempt is running. `path` then covers everything that it may write, and `since` is its start time by
   * the file system's clock.
   */
  pending?: { attempt: string; since: number; skipsRepositories: boolean } | undefined;
}

export function describeConfinement({ agent, run, step, path }: Authorship): string {
  return `It was confined like the agent "${agent}", since it runs in or from ${path}, which the step "${step}" of ${run} wrote to and no person has approved.`;
}

/**
 * Adds a note to the error of a script that was confined like an agent, because the confinement may be why it failed.
 */
export function withConfinement(
  result: AttemptResult,
  attempt: Pick<AttemptStarted, 'confinedLike'> | undefined,
): AttemptResult {
  if (result.status !== 'failed' || !attempt?.confinedLike) return result;
  const wayOut =
    'For your usual reach, put a gate that reviews that content before it. "reads" and "network" grant single files and hosts.';
  return { ...result, error: `${result.error}\n${describeConfinement(attempt.confinedLike)} ${wayOut}` };
}
