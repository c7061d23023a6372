import { dirname } from 'node:path';
import { folderOf } from '../host/project/snapshot.ts';
import type { ActiveRun } from './engine/active-run.ts';
import type { Purpose } from './purpose.ts';

/** An ordinary run. */
export const WORKFLOW_PURPOSE: Purpose = {
  place: (run, step) => (step.kind === 'run' ? { writable: scriptFolders(run) } : {}),
  turn: async () => (await import('./turns/step-turn.ts')).STEP_TURN,
};

/** A script may write the state of every workflow, and the folders of those in its run. */
function scriptFolders({ runtime: { project }, snapshot, state }: ActiveRun): string[] {
  const folders = [...snapshot.values()].map((kept) => folderOf(project, kept));
  const isGuarded = (folder: string): boolean => folder.startsWith(`${project.workflowsDir}/`);
  return [dirname(project.stateDir(state.workflow.name)), ...folders.filter(isGuarded)];
}
