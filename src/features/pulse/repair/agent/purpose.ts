import { dirname } from 'node:path';
import { contextPlaces } from '../../../../host/staging/stage.ts';
import type { ActiveRun } from '../../../../runtime/engine/active-run.ts';
import type { Placement, Purpose } from '../../../../runtime/purposes/purpose.ts';
import { stageOf, subjectOf } from './subject.ts';

/**
 * Places a repair's runs. The agent works in one copy of the folder. Its change is tried in another, with no network
 * and no other writable place.
 */
export const REPAIR_PURPOSE: Purpose = {
  folder: folderOf,
  place(run): Placement {
    const { project, evidence } = run.runtime;
    const { created } = run.state;
    const subject = subjectOf(created);
    const folder = folderOf(run);
    if ('trial' in subject) {
      const state = project.expand(subject.trial.state);
      // The copy lies among links to the rest of the project.
      const readOnly = [dirname(dirname(folder)), ...subject.trial.reads.map((path) => project.expand(path))];
      return { env: { STATE_DIR: state }, writable: [folder, state], readOnly, strict: true, offline: true };
    }
    const { original } = stageOf(project, created.workflow, run.id);
    return {
      cwd: folder,
      // Without a sandbox, an agent that tries the script would otherwise run it on the real state.
      env: { GIT_CEILING_DIRECTORIES: dirname(folder), STATE_DIR: evidence.workspace(run.id) },
      writable: [folder],
      readOnly: [original, evidence.path(subject.scene)],
      ...contextPlaces(project, created.workflow),
    };
  },
  turn: async () => (await import('./turn.ts')).REPAIR_TURN,
};

function folderOf({ runtime: { project }, state: { created }, id }: ActiveRun): string {
  const subject = subjectOf(created);
  return 'trial' in subject ? project.expand(subject.trial.folder) : stageOf(project, created.workflow, id).work;
}
