import type { AgentStep, TaskStep } from '../../core/definition/workflow.ts';
import { StepError } from '../../core/errors.ts';
import { render } from '../../core/expression/template.ts';
import { STDERR, STDOUT } from '../../core/journal/evidence.ts';
import { TRACE } from '../../core/journal/trace.ts';
import { mapValues } from '../../core/json.ts';
import { is, type Visit } from '../../core/next/state.ts';
import { AttemptFolder, attemptDir } from '../../host/evidence/attempt-folder.ts';
import type { HeldShell, Launch } from '../../host/process/shells.ts';
import type { ActiveRun } from './active-run.ts';
import { clearance } from './clearance.ts';
import { confine } from './confine.ts';
import { finishAttempt } from './finish-attempt.ts';
import { beginInspection } from './inspection.ts';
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
  return is(visit, 'agent')
    ? (await import('../turns/agent-queue.ts')).whenAgentIsFree(run, visit, signal, attempt)
    : attempt();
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
  record: (process: HeldShell['group']) => void,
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
  const held = await run.shells.start({ ...job, onStdout: keep(STDOUT), onStderr: keep(STDERR), onTrace });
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
