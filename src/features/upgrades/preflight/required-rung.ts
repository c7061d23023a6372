import { refusal } from '../../../core/errors.ts';
import { isInProject } from '../../../host/project/workflows/definitions.ts';
import type { SavedDefinition } from '../../../host/project/workflows/snapshot.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { loadLadder } from '../ladder/load.ts';
import { released } from '../model/ladder.ts';

/** A retry keeps its run's YAML, so it would run on the older contract whether or not the folder has been upgraded. */
export async function refuseBelowRequired(
  { project, settings }: Runtime,
  run: string,
  kept: SavedDefinition[],
): Promise<void> {
  const onLadder = kept.filter((each) => each.workflow.contract !== undefined && isInProject(project, each));
  if (onLadder.length === 0) return;
  const { ladder } = await loadLadder(project, settings());
  for (const { name, contract = '' } of onLadder.map(({ workflow }) => workflow)) {
    const rung = released(ladder.path(contract) ?? []).find(({ required }) => required);
    if (!rung) continue;
    const problem = `${run} has "${name}" on the contract ${contract}, and ${rung.to} is required.`;
    throw refusal('upgrade_required', problem, `Start a new run: countersign run ${kept[0]?.workflow.name}`);
  }
}
