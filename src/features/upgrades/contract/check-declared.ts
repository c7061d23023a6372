import type { Event } from '../../../core/journal/events.ts';
import type { Fault } from '../../../runtime/feature/reports.ts';
import { answerTo, identify, identifyDoubt } from '../model/block-rules.ts';
import type { Obstacle, UpgradeState } from '../model/events.ts';
import type { Ladder } from '../model/ladder.ts';
import { compareVersions, isSameVersion } from '../model/version.ts';
import { findBlock, recordBlock, withUpgradeState } from '../runner/block.ts';
import { reportOf, type UpgradeContext, type UpgradeEnd } from '../runner/context.ts';
import { findUpgradeState } from '../store.ts';
import { type ContractVerdict, verifyDeclaredContract } from './verify-declared.ts';

const ORPHAN_STAMP = 'orphan-stamp';

/**
 * Decides which contract a workflow is really on, since anyone can edit `contract:` in its file. It either records that
 * contract in the upgrade state and returns undefined, or returns why the upgrade must stop.
 */
export async function checkDeclaredContract(
  context: UpgradeContext,
  contract: string | null,
  seenVersion: string,
): Promise<UpgradeEnd | undefined> {
  const { runtime, workflow, ladder } = context;
  const upgradeState = await findUpgradeState(runtime.store.db, workflow);
  const seen = (verifiedContract: string | null, claimed: string | null = null): Event => ({
    type: 'upgrade.contract_seen',
    workflow,
    contract: verifiedContract,
    claimed,
    manifest: seenVersion,
    ladder: null,
  });
  const accept = async (obstacle: Obstacle): Promise<UpgradeEnd | undefined> => {
    if (answerTo(await findBlock(runtime.store, upgradeState, obstacle.key)) !== 'accept')
      return recordBlock(context, obstacle);
    await withUpgradeState(context, (_, append) => append(seen(contract)));
    return undefined;
  };

  const offLadder = offLadderObstacle(ladder, upgradeState, contract);
  if (offLadder) return accept(offLadder);
  const isKnown = [upgradeState.contract, upgradeState.claimed].some((known) => isSameVersion(known, contract));
  if (contract === null || (isKnown && upgradeState.manifest === seenVersion)) return undefined;

  const verdict = await verifyDeclaredContract(context, upgradeState, contract, seenVersion);
  if (verdict.kind === 'doubt' && !isSameVersion(upgradeState.claimed, contract)) {
    const doubt = doubtObstacle(ladder, contract, verdict);
    if (answerTo(await findBlock(runtime.store, upgradeState, doubt.key)) !== 'retry') return accept(doubt);
  }
  await withUpgradeState(context, async (_, append, tx) => {
    await append(...verdict.verified.map((attempt): Event => ({ type: 'upgrade.finished', ...attempt })));
    await append(verdict.kind === 'confirmed' ? seen(contract) : seen(verdict.rung.from, contract));
    if (verdict.kind === 'confirmed') return;
    for (const { faults } of runtime.features)
      await faults?.record(runtime, tx, orphanStamp(context, contract, verdict));
  });
  for (const attempt of verdict.verified) context.report(reportOf(attempt));
  return undefined;
}

/** Resolves the findings about wrongly declared contracts, once the workflow has really reached those contracts. */
export async function resolveOrphanStamps(
  { runtime, workflow }: UpgradeContext,
  { contract }: UpgradeState,
): Promise<void> {
  const whyOver = (claimed: string): string | undefined =>
    contract === null || compareVersions(contract, claimed) < 0
      ? undefined
      : `The work up to ${claimed} is now done and verified.`;
  for (const { faults } of runtime.features) await faults?.resolve(runtime, { workflow, rule: ORPHAN_STAMP }, whyOver);
}

/** The obstacle if `contract:` was removed, or if no rungs lead from it to the current contract. */
export function offLadderObstacle(
  ladder: Ladder,
  upgradeState: UpgradeState,
  contract: string | null,
): Obstacle | undefined {
  if (contract === null) {
    if (upgradeState.contract === null) return undefined;
    const reason = `Its "contract: ${upgradeState.contract}" was removed, so no upgrade would reach it. If that is not meant, put it back.`;
    return {
      ...identify('removed', ladder, upgradeState.contract, ''),
      to: null,
      result: 'failed',
      reason,
      attempt: null,
    };
  }
  if (ladder.path(contract)) return undefined;
  const { problem, fix } = ladder.noPath(contract);
  const identity = identify('no_path', ladder, contract, `${ladder.current}`);
  return { ...identity, to: ladder.current, result: 'no_path', reason: `${problem} ${fix}`, attempt: null };
}

type FailedVerdict = Exclude<ContractVerdict, { kind: 'confirmed' }>;

function doubtObstacle(ladder: Ladder, contract: string, { rung, reason }: FailedVerdict): Obstacle {
  const identity = identifyDoubt(ladder, rung, contract);
  const caveat = `The checks for ${contract} pass, so a later rung may have undone this one's work on purpose.`;
  return { ...identity, to: rung.to, result: 'failed', reason: `${reason}\n${caveat}`, attempt: null };
}

function orphanStamp(
  { workflow, manifest, trigger }: UpgradeContext,
  contract: string,
  { rung, reason }: FailedVerdict,
): Fault {
  return {
    workflow,
    rule: ORPHAN_STAMP,
    subject: contract,
    run: trigger?.run ?? null,
    message: `${manifest} claimed the contract ${contract}, but the work of the rung from ${rung.from} to ${rung.to} was not there.`,
    advice: 'The claim was not believed, and that rung is pending again. Find out who or what wrote "contract:".',
    evidence: { file: rung.file, text: reason },
  };
}
