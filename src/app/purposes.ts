import type { PurposeName } from '../core/journal/run-events.ts';
import type { Purpose } from '../runtime/purpose.ts';
import { WORKFLOW_PURPOSE } from '../runtime/workflow-purpose.ts';

/** The rules for each purpose of run. A feature's are loaded only when such a run is driven. */
export async function purposeFor(name: PurposeName): Promise<Purpose> {
  if (name === 'workflow') return WORKFLOW_PURPOSE;
  if (name === 'repair') return (await import('../features/repair/purpose.ts')).REPAIR_PURPOSE;
  if (name === 'upgrade') return (await import('../features/upgrades/purpose.ts')).UPGRADE_PURPOSE;
  if (name === 'review') return (await import('../features/pulse/reviewers/purpose.ts')).REVIEW_PURPOSE;
  throw new Error(`Nothing carries out a run whose purpose is "${name}".`);
}
