import type { ProcessGroup } from '../../core/runs/run-events.ts';
import { endProcesses } from '../../host/process/end-processes.ts';
import type { Runtime } from '../runtime.ts';

/**
 * Resolves when the processes that a run's earlier owners started are gone. This process must own the run. It ends those
 * on this machine itself, and waits for any on another machine to be ended there.
 */
export async function endEarlierProcesses(runtime: Runtime, run: string, groups: ProcessGroup[]): Promise<void> {
  const { evidence, project, store } = runtime;
  if (groups.length > 0) await endProcesses({ groups, folder: evidence.path(run) });
  if (store.backend.server)
    await (await import('../../host/process/lease/lease.ts')).waitForEarlierLeases(project, run);
}
