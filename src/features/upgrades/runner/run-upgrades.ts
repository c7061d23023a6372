import { join } from 'node:path';
import { fileVersion } from '../../../host/files/files.ts';
import { FolderBusy, withStagingLock } from '../../../host/staging/folder-lock.ts';
import { sweepStages } from '../../../host/staging/stage.ts';
import { canGoOn, dropAttempt } from '../attempt/attempt.ts';
import { examineClaim, resolveOrphanStamps } from '../contract/check-declared.ts';
import { claimedContract } from '../contract/workflow-file.ts';
import type { Standing } from '../model/events.ts';
import { released } from '../model/ladder.ts';
import type { Rung } from '../model/rung.ts';
import { findStanding } from '../store.ts';
import { applyRung } from './apply-rung.ts';
import { unblocking, withStanding } from './block.ts';
import { type ClimbEnd, type Climber, Interrupted } from './context.ts';

/**
 * Brings a workflow up the ladder, one rung at a time, each verified and stamped before the next is staged. Triggers
 * and `upgrade` both come here.
 */
export function climb(climber: Climber): Promise<ClimbEnd> {
  return withUpgradeLock(climber, () => climbToEnd(climber));
}

/** Goes on with a climb that parked at an attempt, unless another has ended that attempt meanwhile. */
export function resumeClimb(climber: Climber, attempt: string): Promise<ClimbEnd> {
  const { runtime, workflow } = climber;
  return withUpgradeLock(climber, async () =>
    (await findStanding(runtime.store.db, workflow)).attempt === attempt ? climbToEnd(climber) : { kind: 'clear' },
  );
}

/** Gives a climb its turn at a workflow, and first clears away the copies that crashes have left. */
export async function withUpgradeLock(climber: Climber, work: () => Promise<ClimbEnd>): Promise<ClimbEnd> {
  const { runtime, workflow } = climber;
  try {
    return await withStagingLock(runtime, workflow, 'upgrade', climber, async () => {
      const { attempt } = await findStanding(runtime.store.db, workflow);
      await sweepStages(runtime.project, workflow, 'upgrade', [attempt]);
      return work();
    });
  } catch (error) {
    if (error instanceof Interrupted || error instanceof FolderBusy) return { kind: 'interrupted' };
    throw error;
  }
}

export function owedRungs(
  { ladder, withDrafts }: Pick<Climber, 'ladder' | 'withDrafts'>,
  contract: string | null,
): Rung[] {
  const path = (contract !== null && ladder.path(contract)) || [];
  return withDrafts ? path : released(path);
}

async function climbToEnd(climber: Climber): Promise<ClimbEnd> {
  for (;;) {
    if (climber.signal?.aborted) throw new Interrupted();
    const ending = await takeNextRung(climber);
    if (ending) return ending;
  }
}

async function takeNextRung(climber: Climber): Promise<ClimbEnd | undefined> {
  const { runtime, workflow, folder, manifest } = climber;
  // The mark is taken first: an edit that comes between the two is then seen by the next trigger.
  const mark = fileVersion(join(folder, manifest));
  const contract = claimedContract(climber);
  const ending = await examineClaim(climber, contract, mark);
  if (ending) return ending;

  const standing = await findStanding(runtime.store.db, workflow);
  await resolveOrphanStamps(climber, standing);
  const [rung] = owedRungs(climber, standing.contract);
  if (!rung || contract === null) return endWithNothingOwed(climber, standing);
  return applyRung(climber, standing, rung, contract);
}

async function endWithNothingOwed(climber: Climber, { attempt, contract: believed }: Standing): Promise<ClimbEnd> {
  const { workflow, ladderMark: ladder } = climber;
  // An attempt at a draft may be parked. A trigger stops below that rung, and leaves it be.
  const [draft] = owedRungs({ ...climber, withDrafts: true }, believed);
  const isAtDraft = attempt && draft && (await canGoOn(climber, attempt, draft, claimedContract(climber) ?? ''));
  if (attempt && !isAtDraft) await dropAttempt(climber, attempt);
  await withStanding(climber, async (standing, append, tx) => {
    const { contract, manifest } = standing;
    await append(...(await unblocking(tx, workflow, standing)));
    if (contract !== null && standing.ladder !== ladder)
      await append({ type: 'upgrade.contract_seen', workflow, contract, manifest, ladder });
  });
  return { kind: 'clear' };
}
