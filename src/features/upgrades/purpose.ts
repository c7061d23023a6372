import { dirname, join } from 'node:path';
import { contextPlaces } from '../../host/staging/stage.ts';
import type { ActiveRun } from '../../runtime/engine/active-run.ts';
import type { Purpose } from '../../runtime/purpose.ts';
import { stageOf, subjectOf } from './subject.ts';

/** A rung's steps and its checks work in a copy. The real folder and the ladder are read-only to them. */
export const UPGRADE_PURPOSE: Purpose = {
  folder: folderOf,
  place(run, step) {
    const { project, evidence } = run.runtime;
    const { created } = run.state;
    const subject = subjectOf(created);
    const stage = stageOf(project, created.workflow, subject);
    const cwd = folderOf(run);
    const state = subject.isDryRun ? evidence.workspace(run.id) : project.stateDir(created.workflow);
    const env = {
      UPGRADE_FROM: subject.from,
      UPGRADE_TO: subject.to,
      UPGRADE_DIR: project.upgradesDir,
      ...(subject.attempt && { ORIGINAL_DIR: stage.original }),
      STATE_DIR: state,
      // Otherwise git would find the project's own repository above the copy, and act on that.
      GIT_CEILING_DIRECTORIES: dirname(cwd),
    };
    const readOnly = [stage.original, project.upgradesDir];
    if (step.kind === 'run')
      return { cwd, env, writable: [cwd, state], ...(subject.isForAgent && { strict: true, readOnly }) };
    return { cwd, env, writable: [cwd], readOnly, ...contextPlaces(project, created.workflow) };
  },
  turn: async () => (await import('./turn.ts')).UPGRADE_TURN,
};

function folderOf({ runtime, state: { created } }: ActiveRun): string {
  const subject = subjectOf(created);
  const stage = stageOf(runtime.project, created.workflow, subject);
  return subject.checking ? join(stage.dir, subject.checking) : stage.work;
}
