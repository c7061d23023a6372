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
import { copyingState, copyState } from '../attempt/staged-state.ts';
import { stageOf } from '../attempt/subject.ts';
import { offLadderObstacle } from '../contract/check-declared.ts';
import { withStamp } from '../contract/stamp.ts';
import { findAlreadyDone, verifyClaim } from '../contract/verify-declared.ts';
import { claimedContract } from '../contract/workflow-file.ts';
import type { RungAttempt } from '../model/events.ts';
import type { Rung } from '../model/rung.ts';
import { findStanding } from '../store.ts';
import { resultOfError } from './apply-rung.ts';
import { blankAttempt, type ClimbEnd, type Climber, reportOf } from './context.ts';
import { owedRungs, withUpgradeLock } from './run-upgrades.ts';

/** Climbs in a copy of the whole folder and state, by the same attempts and checks. No standing, decision or finding changes. */
export function climbInCopy(real: Climber): Promise<ClimbEnd> {
  const { runtime, workflow, ladder, folder, manifest } = real;
  return withUpgradeLock(real, async () => {
    const standing = await findStanding(runtime.store.db, workflow);
    const contract = claimedContract(real);
    const obstacle = offLadderObstacle(ladder, standing, contract);
    if (obstacle) {
      const { from, to, result, reason } = obstacle;
      real.report({ workflow, from, to, result, reason, attempt: null, decision: null });
    }
    if (obstacle || contract === null) return { kind: obstacle ? 'blocked' : 'clear' };

    const verdict = await verifyClaim(real, standing, contract, fileVersion(join(folder, manifest)));
    for (const attempt of verdict.verified) real.report(reportOf(attempt), attempt);
    const rungs = owedRungs(real, verdict.kind === 'true' ? contract : verdict.rung.from);
    const whole = stageOf(runtime.project, workflow, { stage: newId('dry') });
    try {
      const climber = rungs.length > 0 ? await inCopy(real, rungs, whole) : real;
      for (const rung of rungs) {
        const attempt = (await findAlreadyDone(climber, rung, contract)) ?? (await tryOut(climber, rung));
        real.report(reportOf(attempt), attempt);
        if (attempt.result !== 'applied' && attempt.result !== 'verified') return { kind: 'blocked' };
      }
      return { kind: 'clear' };
    } finally {
      await whole.remove();
    }
  });
}

async function inCopy(real: Climber, rungs: Rung[], whole: Stage): Promise<Climber> {
  try {
    const { dir: folder } = await copyFolder(real.folder, whole.work);
    return { ...real, folder, stateDir: await copyingState(real, rungs, (from) => copyState(from, whole.state.work)) };
  } catch (error) {
    const problem = `A dry run copies all of "${real.workflow}", whatever its rungs list under "only", and could not.`;
    throw new CountersignError('definition', `${problem} ${faultOf(error)}`, { code: 'not_copied' });
  }
}

async function tryOut(climber: Climber, rung: Rung): Promise<RungAttempt> {
  const { runtime, workflow, folder, stateDir } = climber;
  const blank = blankAttempt(climber, rung, newId('r'));
  try {
    await startAttempt(climber, rung, blank.id, { contract: claimedContract(climber) ?? rung.from });
    if ((await runSteps(climber, blank.id)) !== undefined)
      return {
        ...blank,
        result: 'deferred',
        reason: 'Its agent cannot take the turn now, and a dry run does not wait.',
      };
    const { attempt, passed } = await judge(climber, blank);
    if (!passed) return attempt;
    const { changes, source, state } = await withStamp(climber, passed);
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
