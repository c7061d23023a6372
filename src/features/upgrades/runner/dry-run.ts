import { join } from 'node:path';
import { CountersignError } from '../../../core/errors.ts';
import { fileVersion } from '../../../host/files/files.ts';
import { newId } from '../../../host/ids.ts';
import { copyFolder } from '../../../host/staging/copy.ts';
import { faultOf } from '../../../host/staging/faults.ts';
import { newBackup, prepareSwap } from '../../../host/staging/prepare-swap.ts';
import type { Stage } from '../../../host/staging/stage.ts';
import { prepareStateSwap, stateSwap } from '../../../host/staging/state-swap.ts';
import { swap } from '../../../host/staging/swap.ts';
import { stopSideRun } from '../../../runtime/purposes/side-run.ts';
import { runSteps, startAttempt } from '../attempt/attempt.ts';
import { judge } from '../attempt/judge.ts';
import { copyState, copyStateIfUseful } from '../attempt/staged-state.ts';
import { stageOf } from '../attempt/subject.ts';
import { offLadderObstacle } from '../contract/check-declared.ts';
import { withStamp } from '../contract/stamp.ts';
import { findAlreadyDone, verifyDeclaredContract } from '../contract/verify-declared.ts';
import { declaredContract } from '../contract/workflow-file.ts';
import type { RungAttempt } from '../model/events.ts';
import type { Rung } from '../model/rung.ts';
import { findUpgradeState } from '../store.ts';
import { resultOfError } from './apply-rung.ts';
import { blankAttempt, reportOf, type UpgradeContext, type UpgradeEnd } from './context.ts';
import { pendingRungs, withUpgradeLock } from './run-upgrades.ts';

/**
 * A dry run: applies the rungs to a copy of the whole folder and state, with the usual attempts and checks. It changes
 * no upgrade state, decision or finding.
 */
export function dryRunUpgrades(real: UpgradeContext): Promise<UpgradeEnd> {
  const { runtime, workflow, ladder, folder, manifest } = real;
  return withUpgradeLock(real, async () => {
    const upgradeState = await findUpgradeState(runtime.store.db, workflow);
    const contract = declaredContract(real);
    const obstacle = offLadderObstacle(ladder, upgradeState, contract);
    if (obstacle) {
      const { from, to, result, reason } = obstacle;
      real.report({ workflow, from, to, result, reason, attempt: null, decision: null });
    }
    if (obstacle || contract === null) return { kind: obstacle ? 'blocked' : 'clear' };

    const verdict = await verifyDeclaredContract(real, upgradeState, contract, fileVersion(join(folder, manifest)));
    for (const attempt of verdict.verified) real.report(reportOf(attempt), attempt);
    const rungs = pendingRungs(real, verdict.kind === 'confirmed' ? contract : verdict.rung.from);
    const whole = stageOf(runtime.project, workflow, { stage: newId('dry') });
    try {
      const context = rungs.length > 0 ? await inCopy(real, rungs, whole) : real;
      for (const rung of rungs) {
        const attempt = (await findAlreadyDone(context, rung, contract)) ?? (await tryRungInCopy(context, rung));
        real.report(reportOf(attempt), attempt);
        if (attempt.result !== 'applied' && attempt.result !== 'verified') return { kind: 'blocked' };
      }
      return { kind: 'clear' };
    } finally {
      await whole.remove();
    }
  });
}

async function inCopy(real: UpgradeContext, rungs: Rung[], whole: Stage): Promise<UpgradeContext> {
  try {
    const { dir: folder } = await copyFolder(real.folder, whole.work);
    return {
      ...real,
      folder,
      stateDir: await copyStateIfUseful(real, rungs, (from) => copyState(from, whole.state.work)),
    };
  } catch (error) {
    const problem = `A dry run copies all of "${real.workflow}", whatever its rungs list under "only", and could not.`;
    throw new CountersignError('definition', `${problem} ${faultOf(error)}`, { code: 'not_copied' });
  }
}

async function tryRungInCopy(context: UpgradeContext, rung: Rung): Promise<RungAttempt> {
  const { runtime, workflow, folder, stateDir } = context;
  const blank = blankAttempt(context, rung, newId('r'));
  try {
    await startAttempt(context, rung, blank.id, { contract: declaredContract(context) ?? rung.from });
    if ((await runSteps(context, blank.id)) !== undefined)
      return {
        ...blank,
        result: 'deferred',
        reason: 'Its agent cannot take the turn now, and a dry run does not wait.',
      };
    const { attempt, passed } = await judge(context, blank);
    if (!passed) return attempt;
    const { changes, source, state } = await withStamp(context, passed);
    const own = { folder, changes, backup: newBackup(folder, rung.to, runtime.clock.now()) };
    await prepareSwap(own, source);
    await swap(own);
    if (state && stateDir) {
      const part = stateSwap(stateDir, state.changes, own);
      await prepareStateSwap(part, state);
      await swap(part);
    }
    return attempt;
  } catch (error) {
    return { ...blank, ...resultOfError(error) };
  } finally {
    await stopSideRun(runtime, blank.id, 'The dry run has ended.');
    await stageOf(runtime.project, workflow, { stage: blank.id }).remove();
  }
}
