import { join } from 'node:path';
import { ENGINE } from '../../../core/access/actor.ts';
import { WHOLE_FOLDER } from '../../../core/staging/copy-scope.ts';
import { isDiskFull, releaseReserve } from '../../../host/disk/disk.ts';
import { fileVersion } from '../../../host/files/files.ts';
import { newId } from '../../../host/ids.ts';
import { faultOf } from '../../../host/staging/faults.ts';
import { FolderBusy, withPromotionLock } from '../../../host/staging/folder-lock.ts';
import { EditConflict } from '../../../host/staging/prepare-swap.ts';
import { promote } from '../../../host/staging/promote.ts';
import { StateConflict } from '../../../host/staging/state-swap.ts';
import { findPromotion } from '../../../host/store/records/promotions.ts';
import { stopSideRun } from '../../../runtime/purposes/side-run.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { abandonAttempt, canResume, runSteps, startAttempt } from '../attempt/attempt.ts';
import { judge, type Passed } from '../attempt/judge.ts';
import { stageOf } from '../attempt/subject.ts';
import { withStamp } from '../contract/stamp.ts';
import { findAlreadyDone } from '../contract/verify-declared.ts';
import { type BlockWithDecision, identifyRung, shouldRetry } from '../model/block-rules.ts';
import type { RungAttempt, UpgradeState } from '../model/events.ts';
import type { Rung } from '../model/rung.ts';
import { endAtBlock, findBlock, recordBlock, unblocking, withUpgradeState } from './block.ts';
import { blankAttempt, Interrupted, reportOf, type UpgradeContext, type UpgradeEnd } from './context.ts';

/** Tries to apply one rung. Returns undefined if the caller should read the workflow's state again and continue. */
export async function applyRung(
  context: UpgradeContext,
  upgradeState: UpgradeState,
  rung: Rung,
  contract: string,
  isSecondTry = false,
): Promise<UpgradeEnd | undefined> {
  const { runtime, workflow, ladder } = context;
  const identity = identifyRung(ladder, rung);
  const asked = await findBlock(runtime.store, upgradeState, identity.key);
  const unfinished = upgradeState.attempt;
  if (unfinished && !(await canResume(context, unfinished, rung, contract)))
    return void (await abandonAttempt(context, unfinished));
  const alreadyDone = unfinished ? undefined : await findAlreadyDone(context, rung, upgradeState.claimed);
  if (!unfinished && !alreadyDone && !isSecondTry && asked && !shouldRetry(asked, context, runtime.clock.now()))
    return recordBlock(context, asked.block);

  let attempt = alreadyDone ?? blankAttempt(context, rung, unfinished ?? newId('r'));
  const stage = stageOf(runtime.project, workflow, { stage: attempt.id });
  try {
    const untouched = { stage, to: rung.to, contract, scope: WHOLE_FOLDER, changes: [], work: stage.work };
    if (alreadyDone) return await promoteAndStamp(context, alreadyDone, untouched);
    if (!unfinished) await startAttempt(context, rung, attempt.id, { contract, earlier: earlierAnswer(asked) });
    const until = await runSteps(context, attempt.id);
    if (until !== undefined) return { kind: 'waiting', until };
    const verdict = await judge(context, attempt);
    attempt = verdict.attempt;
    if (verdict.passed) return await promoteAndStamp(context, attempt, verdict.passed);
  } catch (error) {
    if (error instanceof Interrupted || context.signal?.aborted) throw new Interrupted();
    if (error instanceof FolderBusy) {
      // The attempt stays open and its changes stay staged, so the next run only has to promote them.
      const reason = `${error.holder} is still working in the workflow's folder.`;
      context.report({ ...reportOf(attempt), result: 'deferred', reason });
      return endAtBlock(context, asked);
    }
    if (await findPromotion(runtime.store.db, workflow)) throw error;
    attempt = { ...attempt, ...resultOfError(error) };
    if (error instanceof EditConflict && unfinished) return void (await abandonAttempt(context, unfinished));
    if (error instanceof StateConflict && !isSecondTry) {
      // The run that changed the state has now released the folder, so a second copy is unlikely to conflict.
      await abandonAttempt(context, attempt.id);
      return applyRung(context, upgradeState, rung, contract, true);
    }
    if (isDiskFull(error)) releaseReserve(runtime.project.storeDir);
  }

  await stage.remove();
  await stopSideRun(runtime, attempt.id, `${attempt.reason}`);
  const { id, to, result, reason } = attempt;
  const finished = { type: 'upgrade.finished', ...attempt } as const;
  // A draft blocks no run, so its failure needs no decision.
  if ((result === 'declined' || result === 'failed') && !rung.draft)
    return recordBlock(context, { ...identity, to, result, reason: reason ?? '', attempt: id }, [finished]);
  await withUpgradeState(context, (_, append) => append(finished));
  context.report(reportOf(attempt));
  return endAtBlock(context, asked);
}

/** The result of an attempt that threw. An error that is the fault of neither the rung nor the host is rethrown. */
export function resultOfError(error: unknown): Pick<RungAttempt, 'result' | 'reason'> {
  if (isDiskFull(error)) return { result: 'deferred', reason: 'The disk is full.' };
  if (!(error instanceof EditConflict)) return { result: 'failed', reason: faultOf(error) };
  return { result: 'deferred', reason: `${error.message} was edited while the rung was staged. The edit stands.` };
}

async function promoteAndStamp(context: UpgradeContext, attempt: RungAttempt, passed: Passed): Promise<undefined> {
  const { runtime, workflow, folder, manifest } = context;
  await withPromotionLock(runtime, workflow, context, async () => {
    await promote(runtime, {
      ...(await withStamp(context, passed)),
      effects: (backup) => [newEvent(runtime, ENGINE, { type: 'upgrade.finished', ...attempt, backup })],
    });
    const versions = { manifest: fileVersion(join(folder, manifest)), ladder: null };
    await withUpgradeState(context, async (upgradeState, append, tx) =>
      append(
        { type: 'upgrade.contract_seen', workflow, contract: attempt.to, ...versions },
        ...(await unblocking(tx, workflow, upgradeState)),
      ),
    );
  });
  await passed.stage.remove();
  context.report(reportOf(attempt));
}

function earlierAnswer(asked: BlockWithDecision | undefined): { reason: string; note: string } | undefined {
  const note = asked?.decision.answer?.note;
  return asked && note ? { reason: asked.block.reason, note } : undefined;
}
