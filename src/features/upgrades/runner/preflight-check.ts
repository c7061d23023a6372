import type { App } from '../../../app/app.ts';
import { type Actor, ENGINE } from '../../../core/access/actor.ts';
import type { Recorded } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { statOf } from '../../../host/files/files.ts';
import type { SavedDefinition, Snapshot } from '../../../host/project/snapshot.ts';
import { stagesOf } from '../../../host/staging/stage.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import { pendingRequests } from '../../../host/store/records/requests.ts';
import { newEvent } from '../../../runtime/runtime.ts';
import { findRepair } from '../../pulse/store/repairs.ts';
import { fileVersion, isInProject, ladderMark } from '../ladder-files.ts';
import type { Standing } from '../model/events.ts';
import { findStanding } from '../store.ts';

/**
 * Whether any workflow of a run may owe an upgrade or a repair, or has been upgraded since the run was planned.
 * This is all that most triggers pay. It reads no YAML and, with neither a contract nor a ladder, not the store.
 */
export async function needsPreflight(app: App, events: Recorded[], snapshot: Snapshot): Promise<boolean> {
  const ladder = ladderMark(app.project);
  for (const kept of snapshot.values()) {
    const { name, contract } = kept.workflow;
    if ((await hasAnsweredRepair(app, name)) || (await owedRollBacks(app, name)).length > 0) return true;
    if ((ladder === null && contract === undefined) || !isInProject(app.project, kept)) continue;
    const standing = await findStanding(app.store.db, name);
    if (ladder === null) await remember(app, kept, standing);
    else if (mayOwe(app, kept, standing, ladder) || isOutdated(kept, standing, events)) return true;
  }
  return false;
}

export function mayOwe(
  { project }: App,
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

/** An answer applies a repair at once, unless a run was at work in the folder or the answering process died. */
async function hasAnsweredRepair({ project, store }: App, workflow: string): Promise<boolean> {
  for (const id of stagesOf(project, workflow, 'repair')) {
    const repair = await findRepair(store.db, id);
    const decision = repair?.status === 'proposed' ? await findDecision(store.db, repair.decision ?? '') : undefined;
    if (decision && decision.status !== 'open') return true;
  }
  return false;
}

/** The roll-backs that were accepted while a run worked in the folder. The next run must not start on the repaired code. */
export async function owedRollBacks(
  { project, store }: App,
  workflow: string,
): Promise<{ repair: string; by: Actor }[]> {
  const requests = statOf(project.stagingDir) ? await pendingRequests(store, workflow) : [];
  return requests.flatMap(({ task, by }) => (task.kind === 'roll_back' ? { repair: task.repair, by } : []));
}

/** With no ladder nothing blocks, and nothing verifies. The contract is noted, to tell a later one from it. */
async function remember(app: App, { workflow }: SavedDefinition, standing: Standing): Promise<void> {
  const { name } = workflow;
  const contract = workflow.contract ?? null;
  if (standing.block) await (await import('./block.ts')).unblock(app, name);
  if (standing.contract === contract) return;
  const seen = { type: 'upgrade.contract_seen', workflow: name, contract, manifest: null, ladder: null } as const;
  await app.store.write((tx) => tx.append(workflowStream(name), [newEvent(app, ENGINE, seen)]));
}
