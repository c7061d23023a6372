import type { Runtime } from '../../../runtime/runtime.ts';
import { openLadder } from '../runner/create-context.ts';
import { blockedWorkflows } from '../store.ts';
import type { UpgradeStatusView } from '../views.ts';
import { upgrades } from './list-upgrades.ts';

/** The workflows that an upgrade has blocked. It reads only their files, so it is quick for a large fleet. */
export async function stuckUpgrades(runtime: Runtime): Promise<UpgradeStatusView[]> {
  // This throws if the ladder has errors. Those stop every workflow, so an empty list would be misleading.
  await openLadder(runtime);
  const views: UpgradeStatusView[] = [];
  for (const workflow of await blockedWorkflows(runtime.store.db))
    if (runtime.project.workflowFile(workflow)) views.push(...(await upgrades(runtime, workflow)));
  return views.filter(({ stuck }) => stuck !== null);
}
