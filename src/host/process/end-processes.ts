import { setTimeout as delay } from 'node:timers/promises';
import { StepError } from '../../core/errors.ts';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import { isInside, statOf } from '../files/files.ts';
import { attemptOf, compareStarts, isOrphan, isSandbox, listProcesses, type ProcessInfo } from './process-table.ts';

/**
 * Processes get `GRACE_MS` to act on SIGTERM. After SIGKILL, we wait `GIVE_UP_MS` for one that is stuck in the kernel.
 */
const GRACE_MS = 2000;
const GIVE_UP_MS = 8000;
const POLL_MS = 15;

export interface Targets {
  groups: ProcessGroup[];
  /** The folder of an attempt, or of a whole run. */
  folder: string;
  /** Set if the groups were seen a moment ago, so that their ids cannot have been reused by other processes. */
  watched?: boolean;
  /** The start time of an earlier group that has ended, if processes that left that group are to be found too. */
  since?: string | undefined;
  /** How long the processes get to act on SIGTERM. With 0, they get SIGKILL at once. */
  graceMs?: number;
}

/** Some processes have outlived SIGKILL. */
export class ProcessesLeft extends StepError {
  constructor(pids: number[]) {
    const cause = 'They may belong to another user, as after sudo, or wait for a disk that does not answer.';
    super(`Some processes could not be ended, and are still running. ${cause} End them yourself: ${pids.join(' ')}`);
  }
}

/**
 * Ends some process groups, their descendants, and any process that has left those groups. Resolves once all are gone,
 * or throws `ProcessesLeft`.
 */
export async function endProcesses(targets: Targets): Promise<void> {
  const began = performance.now();
  const signalled = new Map<number, string>();
  let killedAt: number | undefined;
  for (;;) {
    const table = listProcesses();
    const ours = new Set(
      table
        .filter((info) => signalled.get(info.pid) === info.startedAt || belongs(info, table, targets))
        .map(({ pid }) => pid),
    );
    for (const parent of ours) for (const info of table) if (info.parent === parent) ours.add(info.pid);
    ours.delete(process.pid);

    if (ours.size === 0) return;
    const now = performance.now();
    // The wait counts from the first SIGKILL, so that one is still sent if the machine stalled during the grace period.
    if (killedAt !== undefined && now - killedAt > GIVE_UP_MS) throw new ProcessesLeft([...ours]);
    if (now - began >= (targets.graceMs ?? GRACE_MS)) killedAt ??= now;
    // Only the first round sends SIGTERM. A process that starts after it is most likely a trap that is cleaning up.
    const signal = killedAt !== undefined ? 'SIGKILL' : signalled.size === 0 ? 'SIGTERM' : undefined;
    for (const info of table.filter(({ pid }) => ours.has(pid))) {
      signalled.set(info.pid, info.startedAt);
      // SIGTERM skips bubblewrap: its exit would kill everything in the sandbox, with no time to clean up.
      if (signal === 'SIGKILL' || (signal && !isSandbox(info))) send(info.pid, signal);
    }
    await delay(POLL_MS);
  }
}

/** Whether a group still has processes. Zombies count, so this may stay true for a moment after the last has exited. */
export function hasProcesses({ pid }: ProcessGroup): boolean {
  return send(-pid, 0);
}

function belongs(info: ProcessInfo, table: ProcessInfo[], { groups, folder, watched, since }: Targets): boolean {
  const beganAfter = (start: string | undefined): boolean => !!start && compareStarts(info.startedAt, start) >= 0;
  if (!beganAfter(since) && !groups.some(({ startedAt }) => beganAfter(startedAt))) return false;
  const group = groups.findLast(({ pid }) => pid === info.group);
  const leader = group && table.find(({ pid }) => pid === group.pid);
  // If the leader has a different start time, it is an unrelated process that was given the same id.
  if (leader)
    return compareStarts(leader.startedAt, group.startedAt) === 0 && (watched || !belongsToAnotherCopy(leader, folder));
  if (group && (watched || process.platform !== 'linux')) return true;
  // An environment may contain secrets, so it is read only for a process that could be ours and cannot be told
  // otherwise.
  const attempt = group || isOrphan(info) ? attemptOf(info.pid) : undefined;
  return attempt !== undefined && isInside(folder, attempt);
}

/**
 * Whether a process belongs to another copy of the project. A restored backup lists the same process groups as the
 * original, in which they may still be running.
 */
function belongsToAnotherCopy({ pid }: ProcessInfo, folder: string): boolean {
  const attempt = attemptOf(pid);
  return attempt !== undefined && !isInside(folder, attempt) && statOf(attempt) !== undefined;
}

function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
