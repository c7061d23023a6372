import type { JsonObject } from '../../../core/json/json.ts';
import type { RunCreated } from '../../../core/runs/run-events.ts';
import type { CopyScope } from '../../../core/staging/copy-scope.ts';
import type { Project } from '../../../host/project/project.ts';
import { findLeftOut } from '../../../host/staging/copy.ts';
import { Stage } from '../../../host/staging/stage.ts';
import { scopeFor } from '../contract/workflow-file.ts';
import type { Rung } from '../model/rung.ts';
import type { Climber } from '../runner/context.ts';

/** What a run of the purpose `upgrade` is about. It holds the checks, so nothing on the disk can change them. */
export interface UpgradeSubject extends Pick<Rung, 'file' | 'from' | 'to' | 'description' | 'verify' | 'hash'> {
  stage: string;
  /** Files that an `absent` check names, and that the folder has although the copy leaves them out. */
  leftOut?: string[];
  /** Set for a run of the checks: the copy in the stage that they work in. */
  checking?: string;
  /** The agent whose work they check. They may run what it wrote, so they reach no more than it does. */
  likeAgent?: string | undefined;
  /** Their copy of the state, from the stage too, if they have one. */
  checkingState?: string | null;
  /** Set during an attempt, and not when a claimed contract is verified. */
  attempt?: {
    scope: CopyScope;
    /** The hash of the copy as it was. */
    original: string;
    /** The same for the copy of the state. Null if none was made. */
    state: string | null;
    manifest: string;
    /** What the workflow's file claimed when it was copied. */
    contract: string;
    /** `upgrade` began it, so no run will come back for it if it parks. */
    isByCommand?: boolean;
    /** Why the last attempt stopped, and what a person said to that. */
    earlier?: { reason: string; note: string };
  };
}

export type AttemptSubject = UpgradeSubject & Required<Pick<UpgradeSubject, 'attempt'>>;

export function newSubject(climber: Climber, rung: Rung, stage: string): UpgradeSubject {
  const { file, from, to, description, verify, hash } = rung;
  const unwanted = verify.flatMap((check) => ('absent' in check ? [check.absent] : []));
  const leftOut = findLeftOut(climber.folder, scopeFor(climber, rung), unwanted);
  return { file, from, to, description, verify, hash, stage, leftOut };
}

export function subjectOf<S extends UpgradeSubject = UpgradeSubject>({ subject }: RunCreated): S {
  return subject as unknown as S;
}

export function asJson(subject: UpgradeSubject): JsonObject {
  return subject as unknown as JsonObject;
}

export function stageOf(project: Project, workflow: string, { stage }: Pick<UpgradeSubject, 'stage'>): Stage {
  return new Stage(project, workflow, 'upgrade', stage);
}
