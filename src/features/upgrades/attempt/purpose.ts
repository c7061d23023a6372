import { dirname, join } from 'node:path';
import { agentNetwork } from '../../../core/settings/network.ts';
import { contextPlaces, type Stage } from '../../../host/staging/stage.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import type { Purpose } from '../../../runtime/purposes/purpose.ts';
import { ladderDir } from '../ladder/folder.ts';
import { NO_STATE } from './staged-state.ts';
import { stageOf, subjectOf, type UpgradeSubject } from './subject.ts';

/** A rung's steps and its checks work in copies. The real folder, its state and the ladder are read-only to them. */
export const UPGRADE_PURPOSE: Purpose = {
  folder: folderOf,
  place(run, step) {
    const { project } = run.runtime;
    const { created } = run.state;
    const subject = subjectOf(created);
    const stage = stageOf(project, created.workflow, subject);
    const cwd = folderOf(run);
    const state = stateOf(stage, subject);
    const env = {
      UPGRADE_FROM: subject.from,
      UPGRADE_TO: subject.to,
      UPGRADE_DIR: ladderDir(project),
      ...(subject.attempt && { ORIGINAL_DIR: stage.original }),
      STATE_DIR: state ?? NO_STATE,
      // Otherwise git would find the project's own repository above the copy, and act on that.
      GIT_CEILING_DIRECTORIES: dirname(cwd),
    };
    const readOnly = [stage.original, ladderDir(project)];
    const writable = state ? [cwd, state] : [cwd];
    if (subject.likeAgent) {
      const network = agentNetwork(run.runtime.settings().agents.get(subject.likeAgent));
      return { cwd, env, writable, readOnly, strict: true, network };
    }
    if (step.kind === 'run') return { cwd, env, writable };
    return { cwd, env, writable: [cwd], readOnly, ...contextPlaces(project, created.workflow) };
  },
  turn: async () => (await import('../agent/turn.ts')).UPGRADE_TURN,
};

function stateOf(stage: Stage, { checking, checkingState, attempt }: UpgradeSubject): string | undefined {
  if (checking) return checkingState ? join(stage.dir, checkingState) : undefined;
  return attempt?.state ? stage.state.work : undefined;
}

function folderOf({ runtime, state: { created } }: ActiveRun): string {
  const subject = subjectOf(created);
  const stage = stageOf(runtime.project, created.workflow, subject);
  return subject.checking ? join(stage.dir, subject.checking) : stage.work;
}
