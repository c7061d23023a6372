import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type Actor, ENGINE } from '../../../core/access/actor.ts';
import { refusal } from '../../../core/errors.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { WHOLE_FOLDER } from '../../../core/staging/copy-scope.ts';
import { reversed } from '../../../core/staging/promotion.ts';
import { faultOf } from '../../../host/staging/faults.ts';
import { FolderBusy, withPromotionLock } from '../../../host/staging/folder-lock.ts';
import { EditConflict } from '../../../host/staging/prepare-swap.ts';
import { promote, workflowFolder } from '../../../host/staging/promote.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import { findPromotion } from '../../../host/store/records/promotions.ts';
import { lockDecision, recordOn } from '../../../runtime/decisions/record.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { type FindingStatus, isUnresolved } from '../model/finding.ts';
import type { Repair } from '../model/repair.ts';
import { readFinding } from '../store/record-findings.ts';
import { findRepair, listRepairs } from '../store/repairs.ts';
import { stageOf } from './agent/subject.ts';
import { moveRepair, repairMoved } from './record.ts';

/**
 * Applies the answers to a workflow's proposed repairs. One that is approved while a run works in the folder waits
 * for the next call. True if the folder may have changed.
 */
export async function settleRepairs(runtime: Runtime, workflow: string, signal?: AbortSignal): Promise<boolean> {
  const { db } = runtime.store;
  let hasChanged = false;
  for (const repair of (await listRepairs(db, workflow)).filter(({ status }) => status === 'proposed').reverse()) {
    const reason = await withdrawIfDismissed(runtime, repair);
    const { answer, withdrawal = reason && { reason } } = (await findDecision(db, repair.decision ?? '')) ?? {};
    if (withdrawal) await moveRepair(runtime, repair, 'stale', { reason: withdrawal.reason });
    else if (answer?.option === 'reject') await moveRepair(runtime, repair, 'rejected', { reason: answer.note });
    else if (answer) {
      hasChanged = true;
      await withPromotionLock(runtime, workflow, { signal }, () => goLive(runtime, repair)).catch((error) => {
        if (!(error instanceof FolderBusy)) throw error;
      });
    }
  }
  return hasChanged;
}

/** A dismissed finding needs no repair, even one that was approved and is not live yet. Gives the reason, if it is so. */
async function withdrawIfDismissed(runtime: Runtime, { finding, decision }: Repair): Promise<string | undefined> {
  if ((await readFinding(runtime.store, finding)).status !== 'dismissed' || !decision) return undefined;
  const reason = `${finding} was dismissed.`;
  await runtime.store.write(async (tx) => {
    const asked = await lockDecision(tx, decision);
    if (asked.status === 'open')
      await recordOn(runtime, tx, asked, ENGINE, { type: 'decision.withdrawn', decision, reason });
  });
  return reason;
}

async function goLive(runtime: Runtime, repair: Repair): Promise<void> {
  const { id, workflow, changes } = repair;
  const stage = stageOf(runtime.project, workflow, id);
  if ((await findRepair(runtime.store.db, id))?.status !== 'proposed') return stage.remove();
  const finding = await readFinding(runtime.store, repair.finding);
  const waits = isUnresolved(finding)
    ? [findingMoved(runtime, repair, 'awaiting_run', `The repair ${id} is live.`, ENGINE)]
    : [];
  try {
    const { dir } = await stage.result();
    const effects = (backup: string | null): Recorded[] => [
      repairMoved(runtime, repair, 'applied', { backup }),
      ...waits,
    ];
    await promote(runtime, { workflow, label: 'repair', changes, scope: WHOLE_FOLDER, source: () => dir, effects });
    await stage.remove();
  } catch (error) {
    await moveRepair(runtime, repair, 'stale', {
      reason: await whyNot(runtime, workflow, error, 'since the agent copied it'),
    });
  }
}

/** Restores the files that a repair replaced, and reopens its finding. The repaired files are backed up first. */
export async function rollBack(runtime: Runtime, repair: Repair, by: Actor, signal?: AbortSignal): Promise<void> {
  const { id, workflow, backup } = repair;
  const changes = reversed(repair.changes);
  const undo = async (): Promise<void> => {
    if ((await findRepair(runtime.store.db, id))?.status !== 'applied') return;
    const { status } = await readFinding(runtime.store, repair.finding);
    const isClosedByIt = status === 'awaiting_run' || status === 'resolved';
    const reopens = isClosedByIt
      ? [findingMoved(runtime, repair, 'open', `The repair ${id} was rolled back.`, by)]
      : [];
    const source = (): string => realpathSync.native(join(workflowFolder(runtime.project, workflow), backup ?? ''));
    const effects = (): Recorded[] => [repairMoved(runtime, repair, 'rolled_back', {}, by), ...reopens];
    await promote(runtime, { workflow, label: 'rollback', changes, scope: WHOLE_FOLDER, source, effects });
  };
  try {
    await withPromotionLock(runtime, workflow, { signal }, undo);
  } catch (error) {
    if (error instanceof FolderBusy) throw refusal('busy', error.message, 'Try again when it has ended.');
    const problem = await whyNot(runtime, workflow, error, 'since the repair');
    throw refusal(
      'not_rolled_back',
      `${id} was not rolled back. ${problem}`,
      backup ? `The old code was kept in workflows/${workflow}/${backup}.` : undefined,
    );
  }
}

/**
 * Why a promotion changed nothing. If it is half done, this rethrows the error, and whoever next locks the folder
 * finishes it.
 */
async function whyNot({ store }: Runtime, workflow: string, error: unknown, since: string): Promise<string> {
  if (await findPromotion(store.db, workflow)) throw error;
  return error instanceof EditConflict ? `${error.message} has been edited ${since}. The edit stands.` : faultOf(error);
}

function findingMoved(runtime: Runtime, { finding }: Repair, status: FindingStatus, note: string, by: Actor): Recorded {
  return newEvent(runtime, by, { type: 'finding.moved', finding, status, note });
}
