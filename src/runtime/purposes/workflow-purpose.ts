import { dirname } from 'node:path';
import { folderOf } from '../../host/project/workflows/snapshot.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import type { Placement, Purpose } from './purpose.ts';

const placements = new WeakMap<ActiveRun, Placement>();

/** An ordinary run. */
export const WORKFLOW_PURPOSE: Purpose = {
  place(run, step) {
    if (step.kind !== 'run') return {};
    const placement = placements.get(run) ?? { writable: scriptFolders(run) };
    placements.set(run, placement);
    return placement;
  },
  turn: async () => (await import('../turns/step-turn.ts')).STEP_TURN,
};

/** A script may write to the state of every workflow, and to the folders of the workflows in its own run. */
function scriptFolders({ runtime: { project }, snapshot, state }: ActiveRun): string[] {
  const folders = [...snapshot.values()].map((saved) => folderOf(project, saved));
  const isGuarded = (folder: string): boolean => folder.startsWith(`${project.workflowsDir}/`);
  return [dirname(project.stateDir(state.workflow.name)), ...folders.filter(isGuarded)];
}
