import type { Runtime } from '../../../runtime/runtime.ts';
import { openLadder } from '../runner/create-context.ts';
import { blockedWorkflows } from '../store.ts';
import type { StandingView } from '../views.ts';
import { upgrades } from './list-upgrades.ts';

/** The workflows that an upgrade has stopped. It reads the files of those alone, however large the fleet. */
export async function stuckUpgrades(runtime: Runtime): Promise<StandingView[]> {
  // A ladder with errors stops every workflow on it, so that must not read as none.
  await openLadder(runtime);
  const views: StandingView[] = [];
  for (const workflow of await blockedWorkflows(runtime.store.db))
    if (runtime.project.workflowFile(workflow)) views.push(...(await upgrades(runtime, workflow)));
  return views.filter(({ stuck }) => stuck !== null);
}
