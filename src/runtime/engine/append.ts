import { ENGINE } from '../../core/access/actor.ts';
import type { Head, Recorded } from '../../core/journal/events.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import type { RunCreated } from '../../core/runs/run-events.ts';
import type { Writer } from '../../host/store/store.ts';
import { isShortLived } from '../purposes/short-lived.ts';
import { newEvent, type Runtime } from '../runtime.ts';

/**
 * Appends to a run's stream. If that ends the run, its last hash is also recorded in the workflow's stream, which the
 * caller must have locked first.
 */
export async function appendToRun(
  runtime: Runtime,
  tx: Writer,
  { run, workflow, purpose }: Pick<RunCreated, 'run' | 'workflow' | 'purpose'>,
  events: Recorded[],
): Promise<Head> {
  const head = await tx.append(runStream(run), events);
  const last = events.at(-1);
  if (last?.type === 'run.finished' && !isShortLived(runtime, { purpose })) {
    const sealed = newEvent(runtime, ENGINE, { type: 'workflow.run_sealed', run, status: last.status, head });
    await tx.append(workflowStream(workflow), [sealed]);
  }
  return head;
}
