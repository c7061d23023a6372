import { ENGINE } from '../../../core/access/actor.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { fileVersion } from '../../../host/files/files.ts';
import { isInProject } from '../../../host/project/workflows/definitions.ts';
import type { SavedDefinition, Snapshot } from '../../../host/project/workflows/snapshot.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { ladderVersion } from '../ladder/folder.ts';
import type { UpgradeState } from '../model/events.ts';
import { findUpgradeState } from '../store.ts';

/**
 * Whether any workflow of a run may need an upgrade, or has been upgraded since the run was planned. Every run calls
 * this, so it reads no YAML, and it skips the store if there is neither a contract nor a ladder.
 */
export async function isUpgradeCheckNeeded(runtime: Runtime, events: Recorded[], snapshot: Snapshot): Promise<boolean> {
  const ladder = ladderVersion(runtime.project);
  for (const saved of snapshot.values()) {
    const { name, contract } = saved.workflow;
    if ((ladder === null && contract === undefined) || !isInProject(runtime.project, saved)) continue;
    const upgradeState = await findUpgradeState(runtime.store.db, name);
    if (ladder === null) await recordUnverifiedContract(runtime, saved, upgradeState);
    else if (mayNeedUpgrade(runtime, saved, upgradeState, ladder) || isOutdated(saved, upgradeState, events))
      return true;
  }
  return false;
}

export function mayNeedUpgrade(
  { project }: Runtime,
  { workflow, file }: SavedDefinition,
  upgradeState: UpgradeState,
  ladder: string | null,
): boolean {
  if (ladder === null || (workflow.contract === undefined && upgradeState.contract === null)) return false;
  return upgradeState.ladder !== ladder || upgradeState.manifest !== fileVersion(project.expand(file));
}

/** Whether the workflow has been upgraded since a run took its definition. */
export function isOutdated(
  { workflow }: SavedDefinition,
  { contract, promotedAt }: UpgradeState,
  [created]: Recorded[],
): boolean {
  return (workflow.contract ?? null) !== contract || (promotedAt ?? -1) >= (created?.at ?? 0);
}

/**
 * Without a ladder there is nothing to verify, so this lifts any block and records the contract as declared. A later
 * change to the contract can then be detected.
 */
async function recordUnverifiedContract(
  runtime: Runtime,
  { workflow }: SavedDefinition,
  upgradeState: UpgradeState,
): Promise<void> {
  const { name } = workflow;
  const contract = workflow.contract ?? null;
  if (upgradeState.block) await (await import('../runner/block.ts')).unblock(runtime, name);
  if (upgradeState.contract === contract) return;
  const seen = { type: 'upgrade.contract_seen', workflow: name, contract, manifest: null, ladder: null } as const;
  await runtime.store.write((tx) => tx.append(workflowStream(name), [newEvent(runtime, ENGINE, seen)]));
}
