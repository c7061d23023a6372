import { readdirSync, realpathSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { ENGINE } from '../../core/access/actor.ts';
import { StepError } from '../../core/errors.ts';
import type { Recorded } from '../../core/journal/events.ts';
import { workflowStream } from '../../core/journal/streams.ts';
import { BACKUPS_FOLDER, type CopyScope, INCOMING_FOLDER } from '../../core/staging/copy-scope.ts';
import type { Change, PromotionEvent, PromotionPlan } from '../../core/staging/promotion.ts';
import { isDiskFull, releaseReserve } from '../disk/disk.ts';
import { removeTree, statOf } from '../files/files.ts';
import type { Project } from '../project/project.ts';
import { findPromotion } from '../store/records/promotions.ts';
import type { StagingHost } from './host.ts';
import {
  isStillPrepared,
  newBackup,
  prepareSwap,
  requireUnedited,
  type Swap,
  undoPreparation,
} from './prepare-swap.ts';
import {
  prepareStateSwap,
  requireUnchangedState,
  type StateChange,
  stateFolder,
  stateSwap,
  undoStateSwap,
} from './state-swap.ts';
import { swap } from './swap.ts';
import { lstatOf } from './tree.ts';

export interface Proposal {
  workflow: string;
  /** Names the backup folder. */
  label: string;
  changes: Change[];
  /** The scope of the copy in which the changes were made. */
  scope: CopyScope;
  /** The folder to take the new version of a path from. */
  source(path: string): string;
  state?: StateChange | undefined;
  /** The events to record when the promotion finishes. `backup` is null if no file had to be backed up. */
  effects(backup: string | null): Recorded[];
}

/** A promotion's changes to the workflow's folder and, if it has any, to its state. */
type Parts = [folder: Swap] | [folder: Swap, state: Swap];

/** The folder of a workflow in the project, with links to it followed. */
export function workflowFolder({ workflowsDir }: Project, workflow: string): string {
  return realpathSync.native(join(workflowsDir, workflow));
}

/**
 * Applies changes to a workflow's real folder and state: all of them, or none. The caller must have the promotion lock.
 * If this throws an `EditConflict` or a `StepError`, no file has changed. After any other error, the next process to
 * lock the folder finishes or abandons the promotion.
 */
export async function promote(host: StagingHost, proposal: Proposal): Promise<void> {
  const { workflow, label, changes, scope, source, state, effects } = proposal;
  const folder = workflowFolder(host.project, workflow);
  await requireUnedited(folder, changes, scope);
  if (state) await requireUnchangedState(stateFolder(host.project, workflow), state);
  const backup = newBackup(folder, label, host.clock.now());
  const needsBackup = [...changes, ...(state?.changes ?? [])].some(({ before, onlyStamp }) => before && !onlyStamp);
  if (needsBackup && lstatOf(join(folder, BACKUPS_FOLDER))?.isDirectory() === false)
    throw new StepError(`${BACKUPS_FOLDER} is a file or a link, not a folder. Move it aside.`);
  const plan = {
    workflow,
    backup,
    changes,
    ...(state && { stateChanges: state.changes }),
    effects: effects(needsBackup ? backup : null),
  };
  const parts = partsOf(host, plan);

  await record(host, { type: 'promotion.planned', ...plan });
  try {
    await prepareSwap(parts[0], source);
    if (state && parts[1]) await prepareStateSwap(parts[1], state);
  } catch (error) {
    if (isDiskFull(error)) releaseReserve(host.project.storeDir);
    await abandon(host, plan, parts);
    throw error;
  }
  await record(host, { type: 'promotion.kept', workflow });
  await complete(host, plan, parts);
}

/** Finishes or abandons a promotion that was interrupted. The caller must have the promotion lock. */
export async function finishPromotion(host: StagingHost, workflow: string): Promise<void> {
  const open = await findPromotion(host.store.db, workflow);
  if (!open) return;
  if (!statOf(join(host.project.workflowsDir, workflow)))
    return record(host, { type: 'promotion.abandoned', workflow });
  const parts = partsOf(host, open);
  const [own, state] = parts;
  if (!open.isKept) return abandon(host, open, parts);
  if ((await isStillPrepared(own)) && (!state || (await isStillPrepared(state)))) return complete(host, open, parts);
  // The swap may have begun, so the rest of the backup stays. The caller will try again, and needs the old state.
  if (state) await undoStateSwap(state);
  await removeTree(join(own.folder, INCOMING_FOLDER));
  await record(host, { type: 'promotion.abandoned', workflow });
}

function partsOf({ project }: StagingHost, { workflow, changes, stateChanges, backup }: PromotionPlan): Parts {
  const own = { folder: workflowFolder(project, workflow), changes, backup };
  return stateChanges ? [own, stateSwap(stateFolder(project, workflow), stateChanges, own)] : [own];
}

async function abandon(host: StagingHost, plan: PromotionPlan, parts: Parts): Promise<void> {
  for (const part of parts) await undoPreparation(part);
  const backups = join(parts[0].folder, BACKUPS_FOLDER);
  if (lstatOf(backups)?.isDirectory() && readdirSync(backups).length === 0) rmdirSync(backups);
  await record(host, { type: 'promotion.abandoned', workflow: plan.workflow });
}

async function complete(host: StagingHost, plan: PromotionPlan, [own, state]: Parts): Promise<void> {
  // The folder is swapped last, because its last change writes the new contract version.
  if (state) await swap(state);
  await swap(own);
  await record(host, { type: 'promotion.finished', workflow: plan.workflow }, plan.effects);
}

async function record({ store, clock }: StagingHost, event: PromotionEvent, effects: Recorded[] = []): Promise<void> {
  const at = clock.now();
  const events = [{ ...event, actor: ENGINE }, ...effects].map((each) => ({ ...each, at }));
  await store.write((tx) => tx.append(workflowStream(event.workflow), events));
}
