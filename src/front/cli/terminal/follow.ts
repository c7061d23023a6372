import { Option, type Command as Parser } from 'commander';
import { type ContinueOptions, continueRun, type DriveResult } from '../../../app/runs/continue-run.ts';
import { refuseIfQueued } from '../../../app/runs/refusals.ts';
import { type RunView, runView } from '../../../app/views/run-view.ts';
import { refusal } from '../../../core/errors.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { describeLockWait } from '../../../core/waiting/describe.ts';
import type { Result } from '../command.ts';
import { renderSummary } from '../render/run-summary.ts';
import { oneLine } from '../render/text.ts';
import type { Session } from '../session.ts';
import { Progress } from './progress.ts';
import { exitFor } from './run-exit.ts';

export interface WaitOption {
  wait?: boolean;
}

export function addWaitOptions(parser: Parser): Parser {
  return parser
    .addOption(new Option('--wait', 'stay until the run ends, however long its checkpoints take'))
    .addOption(new Option('--no-wait', 'exit with 3 as soon as the run waits at a checkpoint, wait or lock'));
}

/** Continues a run and shows its progress. If a person is at the terminal, it asks them at each gate. */
export async function watch(
  session: Session,
  id: string,
  { wait, snapshot }: WaitOption & Pick<ContinueOptions, 'snapshot'>,
): Promise<DriveResult> {
  const progress = new Progress(session);
  const ask: ContinueOptions['ask'] = async (decision, signal) => {
    progress.stop();
    return (await import('./prompt.ts')).askOnTerminal(session, decision, signal);
  };
  const announced = new Set<string>();
  const onStay = async (): Promise<void> => {
    for (const lock of (await runView(await session.app(), id)).locks) {
      if (lock.status === 'held' || announced.has(lock.name)) continue;
      announced.add(lock.name);
      session.say(
        `${session.style.mark('waiting')} ${shortPath(lock.path)}  ${session.style.dim(oneLine(describeLockWait(lock)))}`,
      );
    }
  };
  try {
    return await continueRun(await session.app(), id, {
      waitFor: wait === undefined ? 'timers' : wait ? 'answers' : 'nothing',
      ask: session.isInteractive ? ask : undefined,
      onEvent: session.json ? undefined : progress.onEvent,
      onStay,
      signal: session.signal,
      snapshot,
    });
  } finally {
    progress.stop();
  }
}

/** Continues a run, and returns its summary and exit code. `run`, `resume` and `retry` all end with this. */
export async function follow(
  session: Session,
  id: string,
  options: Parameters<typeof watch>[2],
): Promise<Result & { json: RunView }> {
  const app = await session.app();
  const result = await watch(session, id, options);
  if (result === 'owned_elsewhere' && !session.signal.aborted) {
    await refuseIfQueued(app, id);
    throw refusal(
      'owned_elsewhere',
      `Another process is executing ${id}.`,
      `Watch it: ${session.command('logs', id, '--follow')}`,
    );
  }
  const run = await runView(app, id);
  return {
    json: run,
    text: () => `\n${renderSummary(run, session, app.clock.now())}`,
    exit: exitFor(run, result, session.signal),
  };
}
