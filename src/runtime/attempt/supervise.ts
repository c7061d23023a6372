import type { AttemptResult, ProcessGroup } from '../../core/runs/run-events.ts';
import { endProcesses, hasProcesses } from '../../host/process/end-processes.ts';
import type { WaitingShell } from '../../host/process/shells.ts';

/** How long output may still arrive after the shell has exited, as from `> >(tee log)`. */
const LATE_OUTPUT_MS = 500;
/** How long a process that was asked to stop has to exit, before it is killed. */
const GRACEFUL_STOP_MS = 2500;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Supervision {
  /** The attempt's folder, which identifies its processes. */
  folder: string;
  timeoutMs: number;
  /** Resolves when the process should be stopped early. */
  stopped: Promise<unknown>;
  /** Set if the process shuts down cleanly when it is asked to stop. */
  stopsWhenAsked?: boolean | undefined;
  /** Called with a process group that still has members when its shell exits. If this is undefined, they are killed. */
  adopt: ((group: ProcessGroup) => void) | undefined;
}

export interface Ending {
  code: number;
  cause: 'exit' | 'timeout' | 'abort';
  /** Adds to the attempt's result the hosts that the process tried to reach. */
  report?(result: AttemptResult): AttemptResult;
}

/**
 * Lets a waiting process start, and waits for it to end. If it is stopped early, this resolves only when everything
 * that it started has exited.
 */
export async function supervise(shell: WaitingShell, supervision: Supervision): Promise<Ending> {
  const { folder, timeoutMs, stopped, stopsWhenAsked, adopt } = supervision;
  const targets = { groups: [shell.group], folder, watched: true };
  shell.release();
  const cause = await firstOf(shell.exited, timeoutMs, stopped);
  if (cause !== 'exit' && stopsWhenAsked) {
    shell.askToStop?.();
    await firstOf(shell.exited, GRACEFUL_STOP_MS);
  }
  if (cause !== 'exit') await endProcesses(targets);
  const { code, drained } = await shell.exited;
  const isOutputOpen = drained !== undefined && (await firstOf(drained, LATE_OUTPUT_MS)) !== 'exit';

  if (cause === 'exit' && (isOutputOpen || hasProcesses(shell.group))) {
    // Processes left by a failed attempt must not run alongside the next attempt.
    if (adopt && code === 0) adopt(shell.group);
    else await endProcesses(targets);
  }
  return { code, cause };
}

function firstOf(done: Promise<unknown>, ms: number, stopped?: Promise<unknown>): Promise<Ending['cause']> {
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout;
    const settle = (cause: Ending['cause']): void => {
      clearTimeout(timer);
      resolve(cause);
    };
    const wait = (left: number): void => {
      timer =
        left > MAX_TIMER_MS ? setTimeout(wait, MAX_TIMER_MS, left - MAX_TIMER_MS) : setTimeout(settle, left, 'timeout');
    };
    wait(ms);
    stopped?.then(() => settle('abort'));
    done.then(() => settle('exit'));
  });
}
