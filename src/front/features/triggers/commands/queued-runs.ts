import type { Command as Parser } from 'commander';
import { continueRun } from '../../../../app/runs/continue-run.ts';
import { runView } from '../../../../app/views/run-view.ts';
import { EXIT } from '../../../cli/command.ts';
import type { Session } from '../../../cli/session.ts';

export function addQueueOption(parser: Parser): Parser {
  return parser.option('--no-wait', 'only queue the work for a scheduler');
}

/** Carries queued runs on in order. Those that a scheduler takes first, or that must wait their turn, are left to it. */
export async function carryOnQueued(
  session: Session,
  runs: string[],
  wait = true,
): Promise<{ statuses: Map<string, string>; exit: number; note: string | false }> {
  const app = await session.app();
  const { signal } = session;
  const statuses = new Map<string, string>();
  for (const run of runs) {
    if (wait && !signal.aborted) await continueRun(app, run, { waitFor: 'nothing', signal });
    statuses.set(run, (await runView(app, run)).status);
  }
  const has = (...wanted: string[]): boolean => [...statuses.values()].some((status) => wanted.includes(status));
  return {
    statuses,
    exit: has('failed', 'stopped', 'cancelled')
      ? EXIT.failed
      : has('blocked')
        ? EXIT.blocked
        : has('waiting')
          ? EXIT.waiting
          : EXIT.done,
    note: has('queued') && `Queued runs need a scheduler: ${session.command('serve')}`,
  };
}
