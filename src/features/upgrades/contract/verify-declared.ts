import { join } from 'node:path';
import { STATE_PREFIX } from '../../../core/staging/promotion.ts';
import { currentHash } from '../../../host/files/files.ts';
import { newId } from '../../../host/ids.ts';
import { copyFolder } from '../../../host/staging/copy.ts';
import { faultOf } from '../../../host/staging/faults.ts';
import { copyState, copyStateIfUseful } from '../attempt/staged-state.ts';
import { newSubject, stageOf } from '../attempt/subject.ts';
import { describeFailures, verify } from '../attempt/verify.ts';
import type { RungAttempt, UpgradeState } from '../model/events.ts';
import type { Rung } from '../model/rung.ts';
import { compareVersions, isSameVersion } from '../model/version.ts';
import { blankAttempt, type UpgradeContext } from '../runner/context.ts';
import { listAttempts } from '../store.ts';
import { scopeFor } from './workflow-file.ts';

/**
 * The result of verifying a `contract:` that the engine did not write. `verified` lists the rungs that were found done.
 */
export type ContractVerdict =
  | { kind: 'confirmed'; verified: RungAttempt[] }
  /**
   * `orphan`: the checks of the declared contract fail. `doubt`: they pass, but an earlier rung's fail. `rung` is the
   * first that has to be applied.
   */
  | { kind: 'orphan' | 'doubt'; verified: RungAttempt[]; rung: Rung; reason: string };

interface RungCheck {
  rung: Rung;
  attempt: RungAttempt;
}

/**
 * Runs, on a copy, the checks of the rungs that the declared contract implies and that the engine has not yet verified.
 * It does not change the upgrade state.
 */
export async function verifyDeclaredContract(
  context: UpgradeContext,
  upgradeState: UpgradeState,
  contract: string,
  seenVersion: string,
): Promise<ContractVerdict> {
  const { ladder } = context;
  const last = ladder.leadingTo(contract);
  if (!last) return { kind: 'confirmed', verified: [] };
  const since = (from: string | null): Rung[] => (from !== null && ladder.path(from, contract)) || [];

  if (!isSameVersion(upgradeState.contract, contract) || upgradeState.manifest === null) {
    const between = since(upgradeState.contract);
    const results = await verifyRungs(context, between.length > 0 ? between : [last]);
    return conclude(results, results.findIndex(isFailed));
  }
  // The contract is unchanged, but the file may have been rewritten. That could be a plain edit, or a checkout of older
  // files with the contract then set by hand.
  if (upgradeState.manifest === seenVersion || (await isStillInPlace(context, contract)))
    return { kind: 'confirmed', verified: [] };
  const check = await verifyRung(context, last);
  if (!isFailed(check)) return { kind: 'confirmed', verified: [] };
  const results = [...(await verifyRungs(context, since(upgradeState.origin).slice(0, -1))), check];
  // A later rung may undo what an earlier one checks, so only the unbroken series of failures at the end counts.
  return conclude(results.slice(results.findLastIndex((earlier) => !isFailed(earlier)) + 1), 0);
}

/**
 * Someone may have done a rung by hand, if it is within the declared contract. Returns a verified attempt if its checks
 * pass.
 */
export async function findAlreadyDone(
  context: UpgradeContext,
  rung: Rung,
  claimed: string | null,
): Promise<RungAttempt | undefined> {
  const check = compareVersions(rung.to, claimed ?? '') <= 0 ? await verifyRung(context, rung) : undefined;
  return check && !isFailed(check) ? check.attempt : undefined;
}

/** Runs a rung's checks without its steps. The result is `verified` or `failed`. */
async function verifyRung(context: UpgradeContext, rung: Rung): Promise<RungCheck> {
  const { runtime, workflow, folder } = context;
  const blank = blankAttempt(context, rung, newId('u'));
  const stage = stageOf(runtime.project, workflow, { stage: blank.id });
  try {
    const subject = newSubject(context, rung, blank.id);
    const copy = await copyFolder(folder, stage.original, scopeFor(context, rung));
    const hasCommand = rung.verify.some((check) => 'run' in check);
    const state = hasCommand
      ? await copyStateIfUseful(context, [rung], (from) => copyState(from, stage.state.original))
      : null;
    const checks = await verify(context, subject, copy, state);
    const reason = describeFailures(checks) ?? null;
    return { rung, attempt: { ...blank, checks, result: reason ? 'failed' : 'verified', reason } };
  } catch (error) {
    return { rung, attempt: { ...blank, result: 'failed', reason: `It could not be verified. ${faultOf(error)}` } };
  } finally {
    await stage.remove();
  }
}

async function verifyRungs(context: UpgradeContext, rungs: Rung[]): Promise<RungCheck[]> {
  const results: RungCheck[] = [];
  for (const rung of rungs) results.push(await verifyRung(context, rung));
  return results;
}

function isFailed({ attempt }: RungCheck): boolean {
  return attempt.result === 'failed';
}

function conclude(results: RungCheck[], firstFailed: number): ContractVerdict {
  const failed = results[firstFailed];
  const verified = (failed ? results.slice(0, firstFailed) : results).map(({ attempt }) => attempt);
  if (!failed) return { kind: 'confirmed', verified };
  const kind = results.slice(-1).some(isFailed) ? 'orphan' : 'doubt';
  return { kind, verified, rung: failed.rung, reason: failed.attempt.reason ?? '' };
}

/**
 * Whether the engine applied this contract's rung itself, and no file that the rung changed has been reverted. If the
 * rung changed the workflow's own file, the answer is no, because that file has just been rewritten.
 */
async function isStillInPlace(
  { runtime, workflow, folder, manifest }: UpgradeContext,
  contract: string,
): Promise<boolean> {
  const applied = (await listAttempts(runtime.store.db, workflow)).find(({ result }) => result === 'applied');
  if (!applied || !isSameVersion(applied.to, contract)) return false;
  const files = applied.files.filter(({ path }) => !path.startsWith(STATE_PREFIX));
  for (const { path, was } of files)
    if (path === manifest || (await currentHash(join(folder, path))) === was) return false;
  return files.length > 0;
}
