import { constants } from 'node:os';
import type { DriveResult } from '../../../app/runs/continue-run.ts';
import type { RunView } from '../../../app/views/run-view.ts';
import { EXIT } from '../command.ts';

/** The exit code of a command that has driven a run. `result` is how this process left it, and the view is read later. */
export function exitFor(
  { status, finished_at }: Pick<RunView, 'status' | 'finished_at'>,
  result: DriveResult,
  signal: AbortSignal,
): number {
  if (signal.aborted && !finished_at) return 128 + constants.signals[signal.reason as NodeJS.Signals];
  if (status === 'succeeded') return EXIT.done;
  if (status === 'blocked') return EXIT.blocked;
  // Once the run has parked, another process may get its lock or its answer and continue it. That is no failure.
  return status === 'waiting' || (result === 'waiting' && !finished_at) ? EXIT.waiting : EXIT.failed;
}
