import type { JsonObject } from '../../../core/json/json.ts';
import type { RunCreated } from '../../../core/runs/run-events.ts';
import type { CopyScope } from '../../../core/staging/copy-scope.ts';
import type { Project } from '../../../host/project/project.ts';
import { findLeftOut } from '../../../host/staging/copy.ts';
import { Stage } from '../../../host/staging/stage.ts';
import { scopeFor } from '../contract/workflow-file.ts';
import type { Rung } from '../model/rung.ts';
import type { UpgradeContext } from '../runner/context.ts';

/** What the journal records about an upgrade's run. It includes the checks, so editing a file cannot change them. */
export interface UpgradeSubject extends Pick<Rung, 'file' | 'from' | 'to' | 'description' | 'verify' | 'hash'> {
  stage: string;
  /** Files that an `absent` check names, and that the folder has although the copy leaves them out. */
  leftOut?: string[];
  /** Set only for a run of the checks. It names the copy, in the staging folder, that they run in. */
  checking?: string;
  /** The agent whose work is being checked. The checks may run code that it wrote, so they are confined as it is. */
  likeAgent?: string | undefined;
  /** The name of the checks' copy of the state in the staging folder, if they have one. */
  checkingState?: string | null;
  /** Set when a rung is applied. It is absent when only a declared contract is being verified. */
  attempt?: {
    scope: CopyScope;
    /** The hash of the copy before any step ran. */
    original: string;
    /** The hash of the state's copy before any step ran. Null if the state was not copied. */
    state: string | null;
    manifest: string;
    /** The `contract:` in the workflow's file when it was copied. */
    contract: string;
    /**
     * True if the `upgrade` command started the attempt. No run waits for it, so a worker must resume it if it parks.
     */
    isByCommand?: boolean;
    /** Why the previous attempt stopped, and the note that a person gave when they asked for a retry. */
    earlier?: { reason: string; note: string };
  };
}

export type AttemptSubject = UpgradeSubject & Required<Pick<UpgradeSubject, 'attempt'>>;

export function newSubject(context: UpgradeContext, rung: Rung, stage: string): UpgradeSubject {
  const { file, from, to, description, verify, hash } = rung;
  const unwanted = verify.flatMap((check) => ('absent' in check ? [check.absent] : []));
  const leftOut = findLeftOut(context.folder, scopeFor(context, rung), unwanted);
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
