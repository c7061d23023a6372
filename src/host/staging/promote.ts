import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type CopyScope, INCOMING_FOLDER } from '../../core/copy-scope.ts';
import { ENGINE } from '../../core/journal/actor.ts';
import type { Recorded } from '../../core/journal/events.ts';
import type { Change, PromotionEvent, PromotionPlan } from '../../core/journal/promotion.ts';
import { workflowStream } from '../../core/journal/streams.ts';
import { isDiskFull, spendReserve } from '../disk.ts';
import { removeTree, statOf } from '../files.ts';
import type { Project } from '../project/project.ts';
import { findPromotion } from '../store/promotions.ts';
import type { StagingHost } from './host.ts';
import { isStillPrepared, newBackup, prepareSwap, refuseEdits, undoPreparation } from './prepare-swap.ts';
import { swap } from './swap.ts';

export interface Proposal {
  workflow: string;
  /** Names the backup folder. */
  label: string;
  changes: Change[];
  /** What the copy held in which they were made. */
  scope: CopyScope;
  /** The real folder that holds a new file, at its own path. */
  source(path: string): string;
  /** The events that the promotion makes true, given its backup folder, or null if nothing had to be kept. */
  effects(backup: string | null): Recorded[];
}

/** The folder of a workflow in the project, with links to it followed. */
export function workflowFolder({ workflowsDir }: Project, workflow: string): string {
  return realpathSync.native(join(workflowsDir, workflow));
}

/**
 * Puts changes into a workflow's real folder: all of them, or none. The caller has the folder to itself. If this
 * throws an `EditConflict` or a `StepError`, no file has changed. After any other, the next to lock the folder ends it.
 */
export async function promote(host: StagingHost, proposal: Proposal): Promise<void> {
  const { workflow, label, changes, scope, source, effects } = proposal;
  const folder = workflowFolder(host.project, workflow);
  await refuseEdits(folder, changes, scope);
  const backup = newBackup(folder, label, host.clock.now());
  const keepsAny = changes.some(({ before, onlyStamp }) => before && !onlyStamp);
  const plan = { workflow, backup, changes, effects: effects(keepsAny ? backup : null) };

  await record(host, { type: 'promotion.planned', ...plan });
  try {
    await prepareSwap(folder, plan, source);
  } catch (error) {
    if (isDiskFull(error)) spendReserve(host.project.storeDir);
    await abandon(host, folder, plan);
    throw error;
  }
  await record(host, { type: 'promotion.kept', workflow });
  await complete(host, folder, plan);
}

/** Ends a promotion that was cut off, one way or the other. The caller has the folder to itself. */
export async function finishPromotion(host: StagingHost, workflow: string): Promise<void> {
  const open = await findPromotion(host.store.db, workflow);
  if (!open) return;
  if (!statOf(join(host.project.workflowsDir, workflow)))
    return record(host, { type: 'promotion.abandoned', workflow });
  const folder = workflowFolder(host.project, workflow);
  if (!open.isKept) return abandon(host, folder, open);
  if (await isStillPrepared(folder, open)) return complete(host, folder, open);
  // The swap may have begun, so what is left of the backup stays.
  await removeTree(join(folder, INCOMING_FOLDER));
  await record(host, { type: 'promotion.abandoned', workflow });
}

async function abandon(host: StagingHost, folder: string, plan: PromotionPlan): Promise<void> {
  await undoPreparation(folder, plan);
  await record(host, { type: 'promotion.abandoned', workflow: plan.workflow });
}

async function complete(host: StagingHost, folder: string, plan: PromotionPlan): Promise<void> {
  await swap(folder, plan);
  await record(host, { type: 'promotion.finished', workflow: plan.workflow }, plan.effects);
}

async function record({ store, clock }: StagingHost, event: PromotionEvent, effects: Recorded[] = []): Promise<void> {
  const at = clock.now();
  const events = [{ ...event, actor: ENGINE }, ...effects].map((each) => ({ ...each, at }));
  await store.write((tx) => tx.append(workflowStream(event.workflow), events));
}
