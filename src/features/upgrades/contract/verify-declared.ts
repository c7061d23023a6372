import { join } from 'node:path';
import { STATE_PREFIX } from '../../../core/staging/promotion.ts';
import { currentHash } from '../../../host/files/files.ts';
import { newId } from '../../../host/ids.ts';
import { copyFolder } from '../../../host/staging/copy.ts';
import { faultOf } from '../../../host/staging/faults.ts';
import { copyingState, copyState } from '../attempt/staged-state.ts';
import { newSubject, stageOf } from '../attempt/subject.ts';
import { describeFailures, verify } from '../attempt/verify.ts';
import type { RungAttempt, Standing } from '../model/events.ts';
import type { Rung } from '../model/rung.ts';
import { compareVersions, isSameVersion } from '../model/version.ts';
import { blankAttempt, type Climber } from '../runner/context.ts';
import { listAttempts } from '../store.ts';
import { scopeFor } from './workflow-file.ts';

/** What the engine makes of a `contract:` that it did not write. `verified` are the rungs that it found done. */
export type ClaimVerdict =
  | { kind: 'true'; verified: RungAttempt[] }
  /** `orphan`: the claimed rung was not done. `doubt`: it was, but an earlier one fails. `rung` is the first to run. */
  | { kind: 'orphan' | 'doubt'; verified: RungAttempt[]; rung: Rung; reason: string };

interface RungCheck {
  rung: Rung;
  attempt: RungAttempt;
}

/** Verifies, on a copy, the rungs that a workflow's file claims and that the engine has not seen done. Records nothing. */
export async function verifyClaim(
  climber: Climber,
  standing: Standing,
  contract: string,
  mark: string,
): Promise<ClaimVerdict> {
  const { ladder } = climber;
  const last = ladder.leadingTo(contract);
  if (!last) return { kind: 'true', verified: [] };
  const since = (from: string | null): Rung[] => (from !== null && ladder.path(from, contract)) || [];

  if (!isSameVersion(standing.contract, contract) || standing.manifest === null) {
    const between = since(standing.contract);
    const results = await verifyRungs(climber, between.length > 0 ? between : [last]);
    return conclude(results, results.findIndex(isFailed));
  }
  // The file has been written again with the same contract: by an edit, or by a checkout of an older one and a guess.
  if (standing.manifest === mark || (await isStillInPlace(climber, contract))) return { kind: 'true', verified: [] };
  const check = await verifyRung(climber, last);
  if (!isFailed(check)) return { kind: 'true', verified: [] };
  const results = [...(await verifyRungs(climber, since(standing.origin).slice(0, -1))), check];
  // A later rung may well undo what an earlier one checks, so only the failures that lead up to the claim count.
  return conclude(results.slice(results.findLastIndex((earlier) => !isFailed(earlier)) + 1), 0);
}

/** Up to a contract that was claimed, someone may really have done a rung. Gives the attempt that finds it so. */
export async function findAlreadyDone(
  climber: Climber,
  rung: Rung,
  claimed: string | null,
): Promise<RungAttempt | undefined> {
  const check = compareVersions(rung.to, claimed ?? '') <= 0 ? await verifyRung(climber, rung) : undefined;
  return check && !isFailed(check) ? check.attempt : undefined;
}

/** Whether a rung's work is there already. The result is `verified` or `failed`. */
async function verifyRung(climber: Climber, rung: Rung): Promise<RungCheck> {
  const { runtime, workflow, folder } = climber;
  const blank = blankAttempt(climber, rung, newId('u'));
  const stage = stageOf(runtime.project, workflow, { stage: blank.id });
  try {
    const subject = newSubject(climber, rung, blank.id);
    const copy = await copyFolder(folder, stage.original, scopeFor(climber, rung));
    const hasCommand = rung.verify.some((check) => 'run' in check);
    const state = hasCommand
      ? await copyingState(climber, [rung], (from) => copyState(from, stage.state.original))
      : null;
    const checks = await verify(climber, subject, copy, state);
    const reason = describeFailures(checks) ?? null;
    return { rung, attempt: { ...blank, checks, result: reason ? 'failed' : 'verified', reason } };
  } catch (error) {
    return { rung, attempt: { ...blank, result: 'failed', reason: `It could not be verified. ${faultOf(error)}` } };
  } finally {
    await stage.remove();
  }
}

async function verifyRungs(climber: Climber, rungs: Rung[]): Promise<RungCheck[]> {
  const results: RungCheck[] = [];
  for (const rung of rungs) results.push(await verifyRung(climber, rung));
  return results;
}

function isFailed({ attempt }: RungCheck): boolean {
  return attempt.result === 'failed';
}

function conclude(results: RungCheck[], firstFailed: number): ClaimVerdict {
  const failed = results[firstFailed];
  const verified = (failed ? results.slice(0, firstFailed) : results).map(({ attempt }) => attempt);
  if (!failed) return { kind: 'true', verified };
  const kind = results.slice(-1).some(isFailed) ? 'orphan' : 'doubt';
  return { kind, verified, rung: failed.rung, reason: failed.attempt.reason ?? '' };
}

/**
 * Whether the engine applied this contract's rung itself, and none of the files that it changed can be back as it was.
 * The workflow's own file has just been written, so if the rung changed that, it can.
 */
async function isStillInPlace({ runtime, workflow, folder, manifest }: Climber, contract: string): Promise<boolean> {
  const applied = (await listAttempts(runtime.store.db, workflow)).find(({ result }) => result === 'applied');
  if (!applied || !isSameVersion(applied.to, contract)) return false;
  const files = applied.files.filter(({ path }) => !path.startsWith(STATE_PREFIX));
  for (const { path, was } of files)
    if (path === manifest || (await currentHash(join(folder, path))) === was) return false;
  return files.length > 0;
}
