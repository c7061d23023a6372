import type { PurposeName } from '../core/runs/run-events.ts';
import type { Purpose } from '../runtime/purposes/purpose.ts';
import { WORKFLOW_PURPOSE } from '../runtime/purposes/workflow-purpose.ts';

/** The rules for each purpose of run. A feature's are loaded only when such a run is driven. */
export async function purposeFor(name: PurposeName): Promise<Purpose> {
  if (name === 'workflow') return WORKFLOW_PURPOSE;
  if (name === 'repair') return (await import('../features/pulse/repair/purpose.ts')).REPAIR_PURPOSE;
  if (name === 'upgrade') return (await import('../features/upgrades/attempt/purpose.ts')).UPGRADE_PURPOSE;
  if (name === 'review') return (await import('../features/pulse/reviewers/purpose.ts')).REVIEW_PURPOSE;
  throw new Error(`Nothing carries out a run whose purpose is "${name}".`);
}
