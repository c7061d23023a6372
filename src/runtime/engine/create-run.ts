import type { Workflow } from '../../core/definition/workflow.ts';
import { type Actor, ENGINE } from '../../core/journal/actor.ts';
import type { RunCreated } from '../../core/journal/run-events.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import type { Writer } from '../../host/store/store.ts';
import { type Runtime, stamp } from '../runtime.ts';

export type NewRun = Pick<RunCreated, 'run' | 'trigger' | 'inputs' | 'hold' | 'definition'> &
  Partial<Pick<RunCreated, 'ancestors' | 'agents' | 'given' | 'allowance' | 'purpose' | 'subject' | 'masks' | 'token'>>;

export interface Creation {
  /** Leave the run for any process to take up. */
  queued?: boolean;
  /** Records the run's cause in the same transaction, under the workflow's lock. A refusal that it throws undoes both. */
  alongside?: (tx: Writer, run: string) => Promise<void>;
}

/** Records a new run, already claimed unless it is queued, so that no other process takes it up before its creator. */
export async function createRun(
  runtime: Runtime,
  workflow: Workflow,
  given: NewRun,
  by: Actor,
  { queued, alongside }: Creation = {},
): Promise<void> {
  const { name } = workflow;
  const owner = queued ? undefined : await runtime.owners.self();
  await runtime.store.write(async (tx) => {
    await tx.lock(workflowStream(name));
    await alongside?.(tx, given.run);
    const { seq: position } = await tx.append(workflowStream(name), [
      stamp(runtime, by, { type: 'workflow.run_added', run: given.run }),
    ]);
    await tx.append(runStream(given.run), [
      stamp(runtime, by, {
        type: 'run.created',
        workflow: name,
        position,
        purpose: 'workflow',
        contract: workflow.contract ?? null,
        outcomes: workflow.outcomes.map(({ text }) => text),
        ancestors: [],
        agents: [],
        ...given,
      }),
      ...(owner ? [stamp(runtime, ENGINE, { type: 'run.claimed', owner, epoch: 1 })] : []),
    ]);
  });
}
