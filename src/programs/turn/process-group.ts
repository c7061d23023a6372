import type { ChildProcess } from 'node:child_process';

/** Kills a child that was started `detached`, and whatever it started. */
export function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // It is gone already.
  }
}
