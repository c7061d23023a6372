import { ENGINE } from '../../../core/access/actor.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { fileVersion } from '../../../host/files/files.ts';
import { isInProject } from '../../../host/project/workflows/definitions.ts';
import type { SavedDefinition, Snapshot } from '../../../host/project/workflows/snapshot.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { ladderMark } from '../ladder/folder.ts';
import type { Standing } from '../model/events.ts';
import { findStanding } from '../store.ts';

/**
 * Whether any workflow of a run may owe an upgrade, or has been upgraded since the run was planned.
 * This is all that most triggers pay. It reads no YAML and, with neither a contract nor a ladder, not the store.
 */
export async function mayOweUpgrade(runtime: Runtime, events: Recorded[], snapshot: Snapshot): Promise<boolean> {
  const ladder = ladderMark(runtime.project);
  for (const kept of snapshot.values()) {
    const { name, contract } = kept.workflow;
    if ((ladder === null && contract === undefined) || !isInProject(runtime.project, kept)) continue;
    const standing = await findStanding(runtime.store.db, name);
    if (ladder === null) await remember(runtime, kept, standing);
    else if (mayOwe(runtime, kept, standing, ladder) || isOutdated(kept, standing, events)) return true;
  }
  return false;
}

export function mayOwe(
  { project }: Runtime,
  { workflow, file }: SavedDefinition,
  standing: Standing,
  ladder: string | null,
): boolean {
  if (ladder === null || (workflow.contract === undefined && standing.contract === null)) return false;
  return standing.ladder !== ladder || standing.manifest !== fileVersion(project.expand(file));
}

/** Whether the workflow has been upgraded since a run took its definition. */
export function isOutdated(
  { workflow }: SavedDefinition,
  { contract, promotedAt }: Standing,
  [created]: Recorded[],
): boolean {
  return (workflow.contract ?? null) !== contract || (promotedAt ?? -1) >= (created?.at ?? 0);
}

/** With no ladder nothing blocks, and nothing verifies. The contract is noted, to tell a later one from it. */
async function remember(runtime: Runtime, { workflow }: SavedDefinition, standing: Standing): Promise<void> {
  const { name } = workflow;
  const contract = workflow.contract ?? null;
  if (standing.block) await (await import('../runner/block.ts')).unblock(runtime, name);
  if (standing.contract === contract) return;
  const seen = { type: 'upgrade.contract_seen', workflow: name, contract, manifest: null, ladder: null } as const;
  await runtime.store.write((tx) => tx.append(workflowStream(name), [newEvent(runtime, ENGINE, seen)]));
}
