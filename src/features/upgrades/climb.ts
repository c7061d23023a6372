import { join } from 'node:path';
import { released } from '../../core/definition/ladder.ts';
import type { Rung } from '../../core/definition/rung.ts';
import type { Standing } from '../../core/journal/upgrade.ts';
import { markOf } from '../../host/project/ladder.ts';
import { FolderBusy, stagingFolder } from '../../host/staging/folder-lock.ts';
import { sweepStages } from '../../host/staging/stage.ts';
import { findStanding } from '../../host/store/upgrades.ts';
import { ascend, drop } from './ascend.ts';
import { amend, unblocking } from './block.ts';
import { examineClaim } from './claim.ts';
import { type Climber, type Halt, Interrupted } from './climber.ts';
import { claimedContract } from './manifest.ts';

/**
 * Brings a workflow up the ladder, one rung at a time, each verified and stamped before the next is staged. Triggers
 * and `upgrade` both come here.
 */
export function climb(climber: Climber): Promise<Halt> {
  return oneAtATime(climber, async () => {
    for (;;) {
      if (climber.signal?.aborted) throw new Interrupted();
      const halt = await advance(climber);
      if (halt) return halt;
    }
  });
}

/** Gives a climb its turn at a workflow, and first clears away the copies that crashes have left. */
export async function oneAtATime(climber: Climber, work: () => Promise<Halt>): Promise<Halt> {
  const { runtime, workflow } = climber;
  try {
    return await stagingFolder(runtime, workflow, 'upgrade', climber, async () => {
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

async function advance(climber: Climber): Promise<Halt | undefined> {
  const { runtime, workflow, folder, manifest } = climber;
  // The mark is taken first: an edit that comes between the two is then seen by the next trigger.
  const mark = markOf(join(folder, manifest));
  const contract = claimedContract(climber);
  const halt = await examineClaim(climber, contract, mark);
  if (halt) return halt;

  const standing = await findStanding(runtime.store.db, workflow);
  const [rung] = owedRungs(climber, standing.contract);
  if (!rung || contract === null) return settle(climber, standing);
  return ascend(climber, standing, rung, contract);
}

async function settle(climber: Climber, { attempt }: Standing): Promise<Halt> {
  const { workflow, ladderMark: ladder } = climber;
  if (attempt) await drop(climber, attempt);
  await amend(climber, async (standing, append, tx) => {
    const { contract, manifest } = standing;
    await append(...(await unblocking(tx, workflow, standing)));
    if (contract !== null && standing.ladder !== ladder)
      await append({ type: 'upgrade.contract_seen', workflow, contract, manifest, ladder });
  });
  return { kind: 'clear' };
}
