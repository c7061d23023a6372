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
import { canGoOn, dropAttempt, runSteps, startAttempt } from '../attempt/attempt.ts';
import { judge, type Passed } from '../attempt/judge.ts';
import { stageOf } from '../attempt/subject.ts';
import { withStamp } from '../contract/stamp.ts';
import { findAlreadyDone } from '../contract/verify-declared.ts';
import { type AskedBlock, identifyRung, isWorthTrying } from '../model/block-rules.ts';
import type { RungAttempt, Standing } from '../model/events.ts';
import type { Rung } from '../model/rung.ts';
import { endAtBlock, findBlock, recordBlock, unblocking, withStanding } from './block.ts';
import { blankAttempt, type ClimbEnd, type Climber, Interrupted, reportOf } from './context.ts';

/** Tries to get a workflow past one rung. Undefined if the climb should look again at where it stands. */
export async function applyRung(
  climber: Climber,
  standing: Standing,
  rung: Rung,
  contract: string,
  isSecondTry = false,
): Promise<ClimbEnd | undefined> {
  const { runtime, workflow, ladder } = climber;
  const identity = identifyRung(ladder, rung);
  const asked = await findBlock(runtime.store, standing, identity.key);
  const left = standing.attempt;
  if (left && !(await canGoOn(climber, left, rung, contract))) return void (await dropAttempt(climber, left));
  const found = left ? undefined : await findAlreadyDone(climber, rung, standing.claimed);
  if (!left && !found && !isSecondTry && asked && !isWorthTrying(asked, climber, runtime.clock.now()))
    return recordBlock(climber, asked.block);

  let attempt = found ?? blankAttempt(climber, rung, left ?? newId('r'));
  const stage = stageOf(runtime.project, workflow, { stage: attempt.id });
  try {
    const untouched = { stage, to: rung.to, contract, scope: WHOLE_FOLDER, changes: [], work: stage.work };
    if (found) return await promoteAndStamp(climber, found, untouched);
    if (!left) await startAttempt(climber, rung, attempt.id, { contract, earlier: earlierAnswer(asked) });
    const until = await runSteps(climber, attempt.id);
    if (until !== undefined) return { kind: 'waiting', until };
    const verdict = await judge(climber, attempt);
    attempt = verdict.attempt;
    if (verdict.passed) return await promoteAndStamp(climber, attempt, verdict.passed);
  } catch (error) {
    if (error instanceof Interrupted || climber.signal?.aborted) throw new Interrupted();
    if (error instanceof FolderBusy) {
      // The attempt stays open and its work staged, so that the next trigger has only to promote it.
      const reason = `${error.holder} is still working in the workflow's folder.`;
      climber.report({ ...reportOf(attempt), result: 'deferred', reason });
      return endAtBlock(climber, asked);
    }
    if (await findPromotion(runtime.store.db, workflow)) throw error;
    attempt = { ...attempt, ...resultOfError(error) };
    if (error instanceof EditConflict && left) return void (await dropAttempt(climber, left));
    if (error instanceof StateConflict && !isSecondTry) {
      // The run that wrote it has now left the folder, so a fresh copy will most likely stay current.
      await dropAttempt(climber, attempt.id);
      return applyRung(climber, standing, rung, contract, true);
    }
    if (isDiskFull(error)) releaseReserve(runtime.project.storeDir);
  }

  await stage.remove();
  await stopSideRun(runtime, attempt.id, `${attempt.reason}`);
  const { id, to, result, reason } = attempt;
  const finished = { type: 'upgrade.finished', ...attempt } as const;
  // A draft holds up no trigger, so there is nothing to decide about one.
  if ((result === 'declined' || result === 'failed') && !rung.draft)
    return recordBlock(climber, { ...identity, to, result, reason: reason ?? '', attempt: id }, [finished]);
  await withStanding(climber, (_, append) => append(finished));
  climber.report(reportOf(attempt));
  return endAtBlock(climber, asked);
}

/** What an error makes of an attempt. Any that is not the rung's or the host's is thrown again. */
export function resultOfError(error: unknown): Pick<RungAttempt, 'result' | 'reason'> {
  if (isDiskFull(error)) return { result: 'deferred', reason: 'The disk is full.' };
  if (!(error instanceof EditConflict)) return { result: 'failed', reason: faultOf(error) };
  return { result: 'deferred', reason: `${error.message} was edited while the rung was staged. The edit stands.` };
}

async function promoteAndStamp(climber: Climber, attempt: RungAttempt, passed: Passed): Promise<undefined> {
  const { runtime, workflow, folder, manifest } = climber;
  await withPromotionLock(runtime, workflow, climber, async () => {
    await promote(runtime, {
      ...(await withStamp(climber, passed)),
      effects: (backup) => [newEvent(runtime, ENGINE, { type: 'upgrade.finished', ...attempt, backup })],
    });
    const marks = { manifest: fileVersion(join(folder, manifest)), ladder: null };
    await withStanding(climber, async (standing, append, tx) =>
      append(
        { type: 'upgrade.contract_seen', workflow, contract: attempt.to, ...marks },
        ...(await unblocking(tx, workflow, standing)),
      ),
    );
  });
  await passed.stage.remove();
  climber.report(reportOf(attempt));
}

function earlierAnswer(asked: AskedBlock | undefined): { reason: string; note: string } | undefined {
  const note = asked?.decision.answer?.note;
  return asked && note ? { reason: asked.block.reason, note } : undefined;
}
