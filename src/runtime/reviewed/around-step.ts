import type { Visit } from '../../core/next/state.ts';
import { mayHaveCheckouts } from '../checkout/lifetime.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { renewStaleApproval } from '../engine/commands/gates.ts';
import { recordBases } from '../git/git-bases.ts';
import { observeAfter, observeBefore } from './observe-checks.ts';
import { followsOutdatedCheck, startRechecks } from './outdated-checks.ts';
import { recordRemovals } from './removals.ts';
import { recordUseWithoutConsent, whySkipped } from './unapproved-use.ts';
import { lazyUse } from './use.ts';

/**
 * Applies the rules about reviewed content to a script, a turn or a child run that is about to start. False if it may
 * not start now: it has been skipped, a gate is being asked again, or a check is being run again.
 */
export async function mayStart(run: ActiveRun, visit: Visit): Promise<boolean> {
  const use = lazyUse(run, visit);
  const reason = await whySkipped(run, visit, use);
  if (reason) {
    const error = run.secrets().masker.text(reason);
    run.ledger.stage({ type: 'step.finished', path: visit.path, status: 'skipped', error });
    return false;
  }
  await recordBases(run, visit);
  if (await renewStaleApproval(run, visit, use)) return false;
  if (followsOutdatedCheck(run.state, visit) && (await startRechecks(run))) return false;
  recordUseWithoutConsent(run, visit, use);
  await observeBefore(run, visit, use);
  return true;
}

/**
 * Records what a step did to reviewed content. Call this before recording the step's end, so that a crash cannot lose
 * it.
 */
export async function recordEffects(run: ActiveRun, visit: Visit): Promise<void> {
  await observeAfter(run, visit);
  await recordRemovals(run, visit);
  if (mayHaveCheckouts(run)) await (await import('../checkout/changed.ts')).recordChanged(run, visit);
}
