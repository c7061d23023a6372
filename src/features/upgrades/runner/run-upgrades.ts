import { join } from 'node:path';
import { fileVersion } from '../../../host/files/files.ts';
import { FolderBusy, withStagingLock } from '../../../host/staging/folder-lock.ts';
import { sweepStages } from '../../../host/staging/stage.ts';
import { abandonAttempt, canResume } from '../attempt/attempt.ts';
import { checkDeclaredContract, resolveOrphanStamps } from '../contract/check-declared.ts';
import { declaredContract } from '../contract/workflow-file.ts';
import type { UpgradeState } from '../model/events.ts';
import { withoutDrafts } from '../model/ladder.ts';
import type { Rung } from '../model/rung.ts';
import { findUpgradeState } from '../store.ts';
import { applyRung } from './apply-rung.ts';
import { unblocking, withUpgradeState } from './block.ts';
import { Interrupted, type UpgradeContext, type UpgradeEnd } from './context.ts';

/**
 * Applies a workflow's pending rungs in order. Each is verified and stamped before the next is staged. Runs and the
 * `upgrade` command both use this.
 */
export function runUpgrades(context: UpgradeContext): Promise<UpgradeEnd> {
  return withUpgradeLock(context, () => applyPendingRungs(context));
}

/** Resumes an upgrade whose attempt was parked, unless another process has finished that attempt in the meantime. */
export function resumeUpgrades(context: UpgradeContext, attempt: string): Promise<UpgradeEnd> {
  const { runtime, workflow } = context;
  return withUpgradeLock(context, async () =>
    (await findUpgradeState(runtime.store.db, workflow)).attempt === attempt
      ? applyPendingRungs(context)
      : { kind: 'clear' },
  );
}

/** Runs `work` under the workflow's upgrade lock, after removing any staged copies that crashes have left. */
export async function withUpgradeLock(context: UpgradeContext, work: () => Promise<UpgradeEnd>): Promise<UpgradeEnd> {
  const { runtime, workflow } = context;
  try {
    return await withStagingLock(runtime, workflow, 'upgrade', context, async () => {
      const { attempt } = await findUpgradeState(runtime.store.db, workflow);
      await sweepStages(runtime.project, workflow, 'upgrade', [attempt]);
      return work();
    });
  } catch (error) {
    if (error instanceof Interrupted || error instanceof FolderBusy) return { kind: 'interrupted' };
    throw error;
  }
}

export function pendingRungs(
  { ladder, withDrafts }: Pick<UpgradeContext, 'ladder' | 'withDrafts'>,
  contract: string | null,
): Rung[] {
  const path = (contract !== null && ladder.path(contract)) || [];
  return withDrafts ? path : withoutDrafts(path);
}

async function applyPendingRungs(context: UpgradeContext): Promise<UpgradeEnd> {
  for (;;) {
    if (context.signal?.aborted) throw new Interrupted();
    const ending = await applyNextRung(context);
    if (ending) return ending;
  }
}

async function applyNextRung(context: UpgradeContext): Promise<UpgradeEnd | undefined> {
  const { runtime, workflow, folder, manifest } = context;
  // Take the file's version before reading it, so that the next run notices an edit made in between.
  const seenVersion = fileVersion(join(folder, manifest));
  const contract = declaredContract(context);
  const ending = await checkDeclaredContract(context, contract, seenVersion);
  if (ending) return ending;

  const upgradeState = await findUpgradeState(runtime.store.db, workflow);
  await resolveOrphanStamps(context, upgradeState);
  const [rung] = pendingRungs(context, upgradeState.contract);
  if (!rung || contract === null) return finishUpToDate(context, upgradeState);
  return applyRung(context, upgradeState, rung, contract);
}

async function finishUpToDate(
  context: UpgradeContext,
  { attempt, contract: verifiedContract }: UpgradeState,
): Promise<UpgradeEnd> {
  const { workflow, ladderVersion: ladder } = context;
  // A run does not apply drafts, so it must leave a parked attempt at a draft rung as it is.
  const [draft] = pendingRungs({ ...context, withDrafts: true }, verifiedContract);
  const isAtDraft = attempt && draft && (await canResume(context, attempt, draft, declaredContract(context) ?? ''));
  if (attempt && !isAtDraft) await abandonAttempt(context, attempt);
  await withUpgradeState(context, async (upgradeState, append, tx) => {
    const { contract, manifest } = upgradeState;
    await append(...(await unblocking(tx, workflow, upgradeState)));
    if (contract !== null && upgradeState.ladder !== ladder)
      await append({ type: 'upgrade.contract_seen', workflow, contract, manifest, ladder });
  });
  return { kind: 'clear' };
}
