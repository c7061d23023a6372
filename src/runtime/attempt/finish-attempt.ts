import { constants } from 'node:os';
import type { Masker } from '../../core/masking/mask.ts';
import type { Visit } from '../../core/next/state.ts';
import { withConfinement } from '../../core/runs/agent-write.ts';
import { type Sealed, STDERR, STDOUT } from '../../core/runs/evidence.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import { formatDuration } from '../../core/time/duration.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { diskFull, isNearlyFull } from '../../host/disk/disk.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { concernsIn, lastLine } from '../../host/evidence/log-search.ts';
import type { ActiveRun, Stopping } from '../engine/active-run.ts';
import { recordEffects } from '../reviewed/around-step.ts';
import { checkExpectations, describeFailedChecks } from './expectations.ts';
import type { Inspecting } from './inspection.ts';
import type { Job } from './job.ts';
import type { Ending } from './supervise.ts';

type Judging = Pick<Job, 'judge'> & { changedEvidence?: (() => Promise<string | undefined>) | undefined };

/** Seals an attempt's files, decides whether it succeeded, and records the result. */
export async function finishAttempt(
  run: ActiveRun,
  visit: Visit<TaskStep>,
  job: Judging & Pick<Job, 'after' | 'explain'> & { inspect: Inspecting },
  folder: AttemptFolder,
  ending: Ending,
  stopping: Stopping | undefined,
): Promise<void> {
  const bare = await judge(run, visit, job, folder, ending, stopping);
  const verdict = withConfinement(job.explain?.(bare, folder) ?? bare, visit.own.attempts.at(-1));
  const judged = masked(ending.report?.(verdict) ?? verdict, folder.masker);
  // A step that fails on a full disk is not at fault, and should not use up a retry.
  const isOutOfRoom = judged.status === 'failed' && isNearlyFull(folder.path());
  const result = isOutOfRoom ? judged : await job.inspect(judged);
  if (!isOutOfRoom) await job.after?.(result);
  await recordEffects(run, visit);
  run.ledger.stage({
    type: 'attempt.finished',
    path: visit.path,
    attempt: visit.own.attempts.length,
    ...result,
    ...(isOutOfRoom && { status: 'interrupted' }),
  });
  if (isOutOfRoom) throw diskFull();
}

async function judge(
  run: ActiveRun,
  visit: Visit<TaskStep>,
  job: Judging,
  folder: AttemptFolder,
  ending: Ending,
  stopping: Stopping | undefined,
): Promise<AttemptResult> {
  const { fault: sealFault, ...sealed } = await folder.seal();
  const fault = sealFault ?? (await job.changedEvidence?.());
  const concerns: string[] = [];
  for (const log of [STDOUT, STDERR]) if (sealed.records[log]) concerns.push(...(await concernsIn(folder.path(log))));
  const exitCode = ending.cause === 'exit' ? ending.code : null;
  const ran: AttemptResult = {
    status: 'succeeded',
    exitCode,
    error: null,
    checks: [],
    metrics: {},
    concerns,
    ...sealed,
  };
  const result = (await job.judge?.(ran)) ?? ran;
  if (ending.cause === 'abort' && stopping) return { ...result, status: stopping, error: `The run was ${stopping}.` };
  if (fault && result.status === 'yielded') return { ...result, status: 'failed', error: fault, question: undefined };
  if (result.status !== 'succeeded') return result;

  const crash = describeCrash(visit.step, ending, sealed, folder) ?? fault;
  if (crash) return { ...result, status: 'failed', error: crash };
  const verdict = await checkExpectations(run, visit, result, folder.masker);
  const error = describeFailedChecks(verdict.checks);
  return { ...result, ...verdict, ...(error && { status: 'failed', error }) };
}

function describeCrash(
  step: TaskStep,
  { cause, code }: Ending,
  { records }: Sealed,
  folder: AttemptFolder,
): string | undefined {
  if (cause === 'timeout') return `It timed out after ${formatDuration(step.timeoutMs)}.`;
  if (cause === 'abort') return 'It was stopped at its budget.';
  const stderr = records[STDERR];
  const said = code !== 0 && stderr ? lastLine(folder.path(STDERR), stderr.bytes) : '';
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  return code === 0
    ? undefined
    : `It exited with code ${code}${signal ? ` (${signal})` : ''}${said ? `: ${said}` : '.'}`;
}

function masked(result: AttemptResult, masker: Masker): AttemptResult {
  const checks = result.checks.map((check) => (check.detail ? { ...check, detail: masker.text(check.detail) } : check));
  return { ...result, checks, error: result.error && masker.text(result.error) };
}
