import { latch } from '../../core/latch.ts';
import { STDERR, STDOUT } from '../../core/runs/evidence.ts';
import type { ProcessGroup } from '../../core/runs/run-events.ts';
import { TRACE } from '../../core/turns/trace.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import type { AttemptFolder } from '../../host/evidence/attempt-folder.ts';
import { endProcesses } from '../../host/process/end-processes.ts';
import type { Launch } from '../../host/process/shells.ts';
import { requireNoLimit } from '../confinement/network.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import type { Job } from './job.ts';
import { type Ending, supervise } from './supervise.ts';

export interface Execution {
  run: ActiveRun;
  step: TaskStep;
  job: Job & Pick<Launch, 'env' | 'sandbox'>;
  folder: AttemptFolder;
  signal: AbortSignal;
}

/** Starts a job's shell, has `record` put its process group in the journal, and only then lets it run the script. */
export async function execute<T>(
  execution: Execution,
  record: (process: ProcessGroup) => Promise<T>,
): Promise<{ ending: Ending; recorded: T }> {
  const { run, step, job, folder } = execution;
  const { sandbox, env, opensPorts = false } = job;
  if (!sandbox) requireNoLimit(run.runtime, step);
  if (typeof sandbox?.network !== 'object') return runShell(execution, record);

  const { startNetworkFilter } = await import('../confinement/network-filter.ts');
  const network = await startNetworkFilter(step, { list: sandbox.network, sandbox, env, opensPorts }, folder.masker);
  const filtered = { ...execution, job: { ...job, ...network.launch } };
  const { ending, recorded } = await runShell(filtered, record).finally(network.close);
  return { ending: { ...ending, report: network.report }, recorded };
}

async function runShell<T>(
  { run, step, job, folder, signal }: Execution,
  record: (process: ProcessGroup) => Promise<T>,
): Promise<{ ending: Ending; recorded: T }> {
  const { opened: stopped, open: stop } = latch();
  let failure: unknown;
  let isOver = false;
  const keep = (name: string) => (chunk: Buffer) => {
    try {
      if (!isOver && !failure) folder.record(name).write(chunk);
    } catch (error) {
      failure = error;
      stop();
    }
  };
  const trace = (chunk: Buffer): void => {
    keep(TRACE)(chunk);
    job.onTrace?.(chunk);
  };
  const onTrace = job.onTrace ? trace : undefined;
  const shell = await run.shells.start({ ...job, onStdout: keep(STDOUT), onStderr: keep(STDERR), onTrace });
  const dismiss = async (): Promise<Ending> => {
    await endProcesses({ groups: [shell.group], folder: folder.path(), watched: true });
    return { code: (await shell.exited).code, cause: 'abort' };
  };

  try {
    const recorded = await record(shell.group).catch(async (error) => {
      await dismiss();
      throw error;
    });
    if (signal.aborted) return { ending: await dismiss(), recorded };
    signal.addEventListener('abort', stop);
    void job.stopped?.then(stop);
    const supervised = supervise(shell, {
      folder: folder.path(),
      timeoutMs: step.timeoutMs,
      stopped,
      stopsWhenAsked: job.stopsWhenAsked,
      adopt: step.kind === 'run' ? (group) => run.background.push(group) : undefined,
    });
    const ending = await supervised;
    if (failure) throw failure;
    return { ending, recorded };
  } finally {
    isOver = true;
  }
}
