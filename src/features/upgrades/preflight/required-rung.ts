import { refusal } from '../../../core/errors.ts';
import { isInProject } from '../../../host/project/workflows/definitions.ts';
import type { SavedDefinition } from '../../../host/project/workflows/snapshot.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { loadLadder } from '../ladder/load.ts';
import { withoutDrafts } from '../model/ladder.ts';

/**
 * Refuses to retry a run whose contract is below a required rung. A retry uses the YAML that its run saved, so it would
 * run on the old contract even if the folder has since been upgraded.
 */
export async function refuseBelowRequired(
  { project, settings }: Runtime,
  run: string,
  saved: SavedDefinition[],
): Promise<void> {
  const onLadder = saved.filter((each) => each.workflow.contract !== undefined && isInProject(project, each));
  if (onLadder.length === 0) return;
  const { ladder } = await loadLadder(project, settings());
  for (const { name, contract = '' } of onLadder.map(({ workflow }) => workflow)) {
    const rung = withoutDrafts(ladder.path(contract) ?? []).find(({ required }) => required);
    if (!rung) continue;
    const problem = `${run} has "${name}" on the contract ${contract}, and ${rung.to} is required.`;
    throw refusal('upgrade_required', problem, `Start a new run: countersign run ${saved[0]?.workflow.name}`);
  }
}
