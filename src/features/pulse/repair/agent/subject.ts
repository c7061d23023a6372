import type { RunCreated } from '../../../../core/runs/run-events.ts';
import type { Project } from '../../../../host/project/project.ts';
import { Stage } from '../../../../host/staging/stage.ts';

/** The run in which an agent works on a copy. */
export type TurnSubject = {
  finding: string;
  /** The hash of the copy as it was. */
  original: string;
  /** The run whose evidence it may read. */
  scene: string;
  note: string | null;
};

/** The run in which a candidate is tried, with what it `reads` outside its copies. All paths are from the project. */
export type TrialSubject = { finding: string; trial: { folder: string; state: string; reads: string[] } };

export function subjectOf<S = TurnSubject | TrialSubject>({ subject }: RunCreated): S {
  return subject as S;
}

export function stageOf(project: Project, workflow: string, repair: string): Stage {
  return new Stage(project, workflow, 'repair', repair);
}
