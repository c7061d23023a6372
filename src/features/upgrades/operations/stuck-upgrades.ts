import type { App } from '../../../app/app.ts';
import { openLadder } from '../runner/open.ts';
import { blockedWorkflows } from '../store.ts';
import type { StandingView } from '../views.ts';
import { upgrades } from './upgrades.ts';

/** The workflows that an upgrade has stopped. It reads the files of those alone, however large the fleet. */
export async function stuckUpgrades(app: App): Promise<StandingView[]> {
  // A ladder with errors stops every workflow on it, so that must not read as none.
  await openLadder(app);
  const views: StandingView[] = [];
  for (const workflow of await blockedWorkflows(app.store.db))
    if (app.project.workflowFile(workflow)) views.push(...(await upgrades(app, workflow)));
  return views.filter(({ stuck }) => stuck !== null);
}
