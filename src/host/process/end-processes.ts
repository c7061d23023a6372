import { setTimeout as delay } from 'node:timers/promises';
import { StepError } from '../../core/errors.ts';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import { isInside, statOf } from '../files/files.ts';
import { attemptOf, compareStarts, isOrphan, isSandbox, listProcesses, type ProcessInfo } from './process-table.ts';

/** How long processes get to act on SIGTERM, and how long after SIGKILL we wait on one that is stuck in the kernel. */
const GRACE_MS = 2000;
const GIVE_UP_MS = 8000;
const POLL_MS = 15;

export interface Targets {
  groups: ProcessGroup[];
  /** The folder of an attempt, or of a whole run. */
  folder: string;
  /** The groups were seen a moment ago, so their ids cannot have passed to strangers. */
  watched?: boolean;
}

/** Some processes have outlived SIGKILL. */
export class ProcessesLeft extends StepError {
  constructor(pids: number[]) {
    const cause = 'They may belong to another user, as after sudo, or wait for a disk that does not answer.';
    super(`Some processes could not be ended, and are still running. ${cause} End them yourself: ${pids.join(' ')}`);
  }
}

/**
 * Ends some process groups, their descendants, and whatever has slipped out of them. Resolves once all are gone, or
 * throws `ProcessesLeft`.
 */
export async function endProcesses(targets: Targets): Promise<void> {
  const began = performance.now();
  const asked = new Map<number, string>();
  let killedAt: number | undefined;
  for (;;) {
    const table = listProcesses();
    const ours = new Set(
      table
        .filter((info) => asked.get(info.pid) === info.startedAt || belongs(info, table, targets))
        .map(({ pid }) => pid),
    );
    for (const parent of ours) for (const info of table) if (info.parent === parent) ours.add(info.pid);
    ours.delete(process.pid);

    if (ours.size === 0) return;
    const now = performance.now();
    // Counted from the first SIGKILL, so that a machine that stalled during the grace period still sends one.
    if (killedAt !== undefined && now - killedAt > GIVE_UP_MS) throw new ProcessesLeft([...ours]);
    if (now - began > GRACE_MS) killedAt ??= now;
    // Only the first round gets SIGTERM: what starts after it is most likely a trap that is tidying up.
    const signal = killedAt !== undefined ? 'SIGKILL' : asked.size === 0 ? 'SIGTERM' : undefined;
    for (const info of table.filter(({ pid }) => ours.has(pid))) {
      asked.set(info.pid, info.startedAt);
      // Ending a sandbox kills all that is in it, which would leave nothing the time to tidy up.
      if (signal === 'SIGKILL' || (signal && !isSandbox(info))) send(info.pid, signal);
    }
    await delay(POLL_MS);
  }
}

/** Whether anything is left of a group. Zombies count, so this may say yes for a moment too long. */
export function isOccupied({ pid }: ProcessGroup): boolean {
  return send(-pid, 0);
}

function belongs(info: ProcessInfo, table: ProcessInfo[], { groups, folder, watched }: Targets): boolean {
  if (!groups.some(({ startedAt }) => compareStarts(info.startedAt, startedAt) >= 0)) return false;
  const group = groups.findLast(({ pid }) => pid === info.group);
  const leader = group && table.find(({ pid }) => pid === group.pid);
  // A leader with another start time is a stranger that was given the same id.
  if (leader)
    return compareStarts(leader.startedAt, group.startedAt) === 0 && (watched || !isOriginals(leader, folder));
  if (group && (watched || process.platform !== 'linux')) return true;
  // A process's environment is its own business. Look only at those that could be ours and that nothing else places.
  const attempt = group || isOrphan(info) ? attemptOf(info.pid) : undefined;
  return attempt !== undefined && isInside(folder, attempt);
}

/** A restored backup names the same processes as the project that it was made from, where they may still be at work. */
function isOriginals({ pid }: ProcessInfo, folder: string): boolean {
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
