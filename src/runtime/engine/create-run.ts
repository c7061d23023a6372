import type { Workflow } from '../../core/definition/workflow.ts';
import { type Actor, ENGINE } from '../../core/journal/actor.ts';
import type { RunCreated } from '../../core/journal/run-events.ts';
import { PROJECT_STREAM, runStream, workflowStream } from '../../core/journal/streams.ts';
import { type Runtime, stamp } from '../runtime.ts';

export type NewRun = Pick<RunCreated, 'run' | 'trigger' | 'inputs' | 'hold' | 'definition'> &
  Partial<Pick<RunCreated, 'ancestors' | 'agents'>>;

/** Records a new run, already claimed, so that no other process takes it up before its creator does. */
export async function createRun(runtime: Runtime, workflow: Workflow, given: NewRun, by: Actor): Promise<void> {
  const { name } = workflow;
  const owner = runtime.owners.self();
  await runtime.store.write(async (tx) => {
    const { seq: position } = await tx.append(workflowStream(name), [
      stamp(runtime, by, { type: 'workflow.run_added', run: given.run }),
    ]);
    if (position === 1)
      await tx.append(PROJECT_STREAM, [stamp(runtime, ENGINE, { type: 'project.workflow_added', workflow: name })]);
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
      stamp(runtime, ENGINE, { type: 'run.claimed', owner, epoch: 1 }),
    ]);
  });
}
