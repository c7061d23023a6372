import type { Visit } from '../../core/next/state.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { renewStaleApproval } from '../engine/commands/gates.ts';
import { recordBases } from '../git/git-bases.ts';
import { observeAfter, observeBefore } from './observe-checks.ts';
import { followsOutdatedCheck, startRechecks } from './outdated-checks.ts';
import { recordRemovals } from './removals.ts';
import { recordUseWithoutConsent, whySkipped } from './unapproved-use.ts';
import { lazyUse } from './use.ts';

export async function applyBefore(run: ActiveRun, visit: Visit): Promise<boolean> {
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

export async function applyAfter(run: ActiveRun, visit: Visit): Promise<void> {
  await observeAfter(run, visit);
  await recordRemovals(run, visit);
}
