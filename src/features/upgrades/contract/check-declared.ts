import type { Event } from '../../../core/journal/events.ts';
import type { Fault } from '../../../runtime/feature/reports.ts';
import { answerTo, identify, identifyDoubt } from '../model/block-rules.ts';
import type { Obstacle, Standing } from '../model/events.ts';
import type { Ladder } from '../model/ladder.ts';
import { compareVersions, isSameVersion } from '../model/version.ts';
import { findBlock, recordBlock, withStanding } from '../runner/block.ts';
import { type ClimbEnd, type Climber, reportOf } from '../runner/context.ts';
import { findStanding } from '../store.ts';
import { type ClaimVerdict, verifyClaim } from './verify-declared.ts';

const ORPHAN_STAMP = 'orphan-stamp';

/**
 * Settles which contract a workflow is on, since its file is only a claim. Unless this halts, the workflow's standing
 * then holds the contract that is believed.
 */
export async function examineClaim(
  climber: Climber,
  contract: string | null,
  mark: string,
): Promise<ClimbEnd | undefined> {
  const { runtime, workflow, ladder } = climber;
  const standing = await findStanding(runtime.store.db, workflow);
  const seen = (believed: string | null, claimed: string | null = null): Event => {
    return { type: 'upgrade.contract_seen', workflow, contract: believed, claimed, manifest: mark, ladder: null };
  };
  const accept = async (obstacle: Obstacle): Promise<ClimbEnd | undefined> => {
    if (answerTo(await findBlock(runtime.store, standing, obstacle.key)) !== 'accept')
      return recordBlock(climber, obstacle);
    return void (await withStanding(climber, (_, append) => append(seen(contract))));
  };

  const offLadder = offLadderObstacle(ladder, standing, contract);
  if (offLadder) return accept(offLadder);
  const isKnown = [standing.contract, standing.claimed].some((known) => isSameVersion(known, contract));
  if (contract === null || (isKnown && standing.manifest === mark)) return undefined;

  const verdict = await verifyClaim(climber, standing, contract, mark);
  if (verdict.kind === 'doubt' && !isSameVersion(standing.claimed, contract)) {
    const doubt = doubtObstacle(ladder, contract, verdict);
    if (answerTo(await findBlock(runtime.store, standing, doubt.key)) !== 'retry') return accept(doubt);
  }
  await withStanding(climber, async (_, append, tx) => {
    await append(...verdict.verified.map((attempt): Event => ({ type: 'upgrade.finished', ...attempt })));
    await append(verdict.kind === 'true' ? seen(contract) : seen(verdict.rung.from, contract));
    if (verdict.kind === 'true') return;
    for (const { faults } of runtime.features)
      await faults?.record(runtime, tx, orphanStamp(climber, contract, verdict));
  });
  for (const attempt of verdict.verified) climber.report(reportOf(attempt));
  return undefined;
}

/** A false claim is over once the workflow has really reached the contract that it claimed. */
export async function resolveOrphanStamps({ runtime, workflow }: Climber, { contract }: Standing): Promise<void> {
  const whyOver = (claimed: string): string | undefined =>
    contract === null || compareVersions(contract, claimed) < 0
      ? undefined
      : `The work up to ${claimed} is now done and verified.`;
  for (const { faults } of runtime.features) await faults?.resolve(runtime, { workflow, rule: ORPHAN_STAMP }, whyOver);
}

/** The obstacle for a contract that has been removed, or that is on no path to the top. */
export function offLadderObstacle(ladder: Ladder, standing: Standing, contract: string | null): Obstacle | undefined {
  if (contract === null) {
    if (standing.contract === null) return undefined;
    const reason = `Its "contract: ${standing.contract}" was removed, so no upgrade would reach it. If that is not meant, put it back.`;
    return { ...identify('removed', ladder, standing.contract, ''), to: null, result: 'failed', reason, attempt: null };
  }
  if (ladder.path(contract)) return undefined;
  const { problem, fix } = ladder.noPath(contract);
  const identity = identify('no_path', ladder, contract, `${ladder.current}`);
  return { ...identity, to: ladder.current, result: 'no_path', reason: `${problem} ${fix}`, attempt: null };
}

type FalseClaim = Exclude<ClaimVerdict, { kind: 'true' }>;

function doubtObstacle(ladder: Ladder, contract: string, { rung, reason }: FalseClaim): Obstacle {
  const identity = identifyDoubt(ladder, rung, contract);
  const context = `The checks for ${contract} pass, so a later rung may have undone this one's work on purpose.`;
  return { ...identity, to: rung.to, result: 'failed', reason: `${reason}\n${context}`, attempt: null };
}

function orphanStamp({ workflow, manifest, trigger }: Climber, contract: string, { rung, reason }: FalseClaim): Fault {
  return {
    workflow,
    rule: ORPHAN_STAMP,
    subject: contract,
    run: trigger?.run ?? null,
    message: `${manifest} claimed the contract ${contract}, but the work of the rung from ${rung.from} to ${rung.to} was not there.`,
    advice: 'The claim was not believed, and that rung is owed again. Find out who or what wrote "contract:".',
    evidence: { file: rung.file, text: reason },
  };
}
