import { TIMER } from '../../../core/access/actor.ts';
import { settleFolders } from '../../../host/staging/folder-lock.ts';
import type { FeatureWorker } from '../../../runtime/feature/worker.ts';
import type { Creation } from '../../../runtime/runs/create-run.ts';
import { readPlan } from '../../../runtime/runs/plan-run.ts';
import { startRun } from '../../../runtime/runs/start-run.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { causeOf, type Trigger } from '../model/trigger.ts';

interface Firing {
  workflow: string;
  trigger: Trigger;
  /** Records the firing's outcome, in the transaction that records the run. If it throws, neither is recorded. */
  alongside: NonNullable<Creation['alongside']>;
}

/** Queues a run for a trigger that has fired. Every kind of trigger starts its runs here. */
export async function queueRun(
  runtime: Runtime,
  worker: FeatureWorker,
  { workflow, trigger, alongside }: Firing,
): Promise<void> {
  const { project } = runtime;
  const request = { workflow, cwd: project.workflowsDir, inputs: trigger.inputs };
  const plan = await readPlan(project, request, () => settleFolders(runtime));
  await startRun(runtime, plan, TIMER, { cause: causeOf(trigger), queued: true, alongside });
  worker.nudge();
}
