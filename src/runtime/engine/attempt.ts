import { constants } from 'node:os';
import type { AgentStep, TaskStep } from '../../core/definition/workflow.ts';
import { formatDuration } from '../../core/duration.ts';
import { StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { type Sealed, STDERR, STDOUT } from '../../core/journal/evidence.ts';
import type { AttemptResult } from '../../core/journal/run-events.ts';
import { TRACE } from '../../core/journal/trace.ts';
import { mapValues } from '../../core/json.ts';
import type { Masker } from '../../core/mask.ts';
import { is, type Visit } from '../../core/next/state.ts';
import { diskFull, hasNoRoom } from '../../host/disk.ts';
import { AttemptFolder, attemptDir } from '../../host/evidence/attempt-folder.ts';
import { concernsIn, lastLine } from '../../host/evidence/log-search.ts';
import { type HeldProcess, type Launch, startHeld } from '../../host/process/held-process.ts';
import type { ActiveRun, Stopping } from './active-run.ts';
import { clearance } from './clearance.ts';
import { confine } from './confine.ts';
import { checkExpectations, describeFailedChecks } from './expectations.ts';
import { beginInspection, type Inspecting } from './inspection.ts';
import { type Job, scriptJob } from './job.ts';
import { stepEnvironment } from './step-environment.ts';
import { fingerprintInputs } from './step-inputs.ts';
import { type Ending, supervise } from './supervise.ts';

/** Makes one attempt at a script or an agent's turn, unless a person must first be asked something. */
export async function runAttempt(run: ActiveRun, visit: Visit<TaskStep>, signal: AbortSignal): Promise<void> {
  if (is(visit, 'agent') && (run.state.attached.get(visit.path)?.open || run.isAttached(visit.step.agent))) {
    const ended = await (await import('../attached/attempt.ts')).advanceAttached(run, visit, signal);
    if (!ended) return;
    // Another process may have begun the turn, so its inputs are profiled as they now are.
    const inspect = await beginInspection(run, visit, visit.own.attempts.at(-1)?.inputs ?? [], ended.folder.masker);
    return finishAttempt(run, visit, { ...ended, inspect }, ended.folder, ended.ending, 'cancelled');
  }
  const attempt = (): Promise<void> => makeAttempt(run, visit, signal);
  // A turn queues before its clearance, since an approval can go stale meanwhile.
  return is(visit, 'agent') ? (await import('../turns/admission.ts')).admit(run, visit, signal, attempt) : attempt();
}

async function makeAttempt(run: ActiveRun, visit: Visit<TaskStep>, signal: AbortSignal): Promise<void> {
  const codeHash = await clearance(run, visit);
  if (codeHash === undefined || signal.aborted) return;

  const { path, step, scope, own } = visit;
  const attempt = own.attempts.length + 1;
  const { secrets, masker } = run.secrets();
  const folder = AttemptFolder.create(run.runtime.evidence, attemptDir(run.id, path, attempt), masker);
  let job: Job | undefined;
  try {
    const context = run.context({ scope });
    job = is(visit, 'run')
      ? scriptJob(run, visit.step, context, folder)
      : await (await import('../turns/turn-job.ts')).turnJob({
          run,
          visit: visit as Visit<AgentStep>,
          context,
          folder,
          signal,
        });
    const { agent } = job;
    const env = stepEnvironment(run, visit, folder, {
      ...job.env,
      ...mapValues(step.env, (value) => render(value, context)),
      ...secrets.variables({ ...job.secrets, ...step.secrets }),
    });
    const inputs = await fingerprintInputs(run, visit, job.cwd);
    const inspect = await beginInspection(run, visit, inputs, masker);
    const sandbox = confine(run, step, { ...job, env }, folder.outputDir);

    const ending = await execute(run, step, { ...job, env, sandbox }, folder, signal, (process) =>
      run.ledger.stage({
        type: 'attempt.started',
        path,
        attempt,
        dir: folder.dir,
        process,
        codeHash,
        inputs,
        sandbox: sandbox ? 'bubblewrap' : 'none',
        agent,
      }),
    );
    await job.close?.();
    // A frozen owner may have lost the run meanwhile. It must find that out before it touches the evidence.
    if (run.runtime.store.backend.kind === 'postgres') await run.ledger.commit();
    await finishAttempt(run, visit, { ...job, inspect }, folder, ending, signal.reason);
  } catch (error) {
    if (error instanceof StepError && own.attempts.length < attempt) folder.remove();
    throw error;
  } finally {
    await job?.close?.();
    folder.abandon();
  }
}

/** Starts the process held, has it recorded, and only then lets it run. */
async function execute(
  run: ActiveRun,
  step: TaskStep,
  job: Job & Pick<Launch, 'env' | 'sandbox'>,
  folder: AttemptFolder,
  signal: AbortSignal,
  record: (process: HeldProcess['group']) => void,
): Promise<Ending> {
  const stop = new AbortController();
  let failure: unknown;
  let isOver = false;
  const fail = (error: unknown): void => {
    failure ??= error;
    stop.abort();
  };
  const keep = (name: string) => (chunk: Buffer) => {
    try {
      if (!isOver && !failure) folder.record(name).write(chunk);
    } catch (error) {
      fail(error);
    }
  };
  const trace = (chunk: Buffer): void => {
    keep(TRACE)(chunk);
    if (job.shouldStop?.(chunk)) stop.abort();
  };
  const onTrace = job.traced ? trace : undefined;
  const held = await startHeld({ ...job, onStdout: keep(STDOUT), onStderr: keep(STDERR), onTrace });
  record(held.group);
  await run.ledger.commit().catch(fail);

  if (signal.aborted) stop.abort();
  signal.addEventListener('abort', () => stop.abort());
  const adopt = step.kind === 'run' ? run.background.push.bind(run.background) : undefined;
  const ending = await supervise(held, {
    folder: folder.path(),
    timeoutMs: step.timeoutMs,
    signal: stop.signal,
    listens: job.listens,
    adopt,
  });
  isOver = true;
  if (failure) throw failure;
  return ending;
}

async function finishAttempt(
  run: ActiveRun,
  visit: Visit<TaskStep>,
  job: Pick<Job, 'judge' | 'after'> & { inspect: Inspecting },
  folder: AttemptFolder,
  ending: Ending,
  stopping: Stopping | undefined,
): Promise<void> {
  const judged = masked(await judge(run, visit, job, folder, ending, stopping), folder.masker);
  // A step that fails on a full disk is not at fault, and should not spend a retry.
  const isOutOfRoom = judged.status === 'failed' && hasNoRoom(folder.path());
  const result = isOutOfRoom ? judged : await job.inspect(judged);
  if (!isOutOfRoom) await job.after?.(result);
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
  job: Pick<Job, 'judge'>,
  folder: AttemptFolder,
  ending: Ending,
  stopping: Stopping | undefined,
): Promise<AttemptResult> {
  const { fault, ...sealed } = await folder.seal();
  const concerns: string[] = [];
  for (const log of [STDOUT, STDERR]) if (sealed.records[log]) concerns.push(...(await concernsIn(folder.path(log))));
  if (sealed.records[STDOUT] && folder.record(STDOUT).heldSecret)
    concerns.push('It printed a secret. Its text has *** there, for expressions too.');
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
  if (result.status !== 'succeeded') return result;

  const crash = describeCrash(visit.step, ending, sealed, folder) ?? fault;
  if (crash) return { ...result, status: 'failed', error: crash };
  const verdict = await checkExpectations(run, visit, result);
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
