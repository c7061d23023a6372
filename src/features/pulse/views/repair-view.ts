import type { FileChange } from '../../../core/staging/promotion.ts';
import { fileChanges } from '../../../core/staging/promotion.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { findDecision } from '../../../host/store/records/decisions.ts';
import { type DiffView, diffView } from '../../../runtime/purposes/diff-view.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Repair, RepairStatus, Trial } from '../model/repair.ts';

/** A repair as `--json` prints it. Fields may be added, and never removed. */
export interface RepairView extends DiffView {
  /** The id of the run in which the agent took its turn. */
  id: string;
  finding: string;
  workflow: string;
  step: string;
  agent: string;
  /** `approved`: it goes live before the workflow's next run. */
  status: RepairStatus | 'approved';
  reason: string | null;
  summary: string | null;
  trial: Trial | null;
  decision: string | null;
  files: Pick<FileChange, 'path' | 'change'>[];
  /** Where the files that it replaced are saved, from the project. */
  backup: string | null;
  started_at: string;
  moved_at: string;
}

export async function repairView(runtime: Runtime, repair: Repair): Promise<RepairView> {
  const { id, finding, workflow, step, agent, status, reason, summary, trial, decision, backup } = repair;
  // What has become of its decision is recorded on the repair only when the folder is free.
  const { answer, withdrawal } =
    (status === 'proposed' && (await findDecision(runtime.store.db, decision ?? ''))) || {};
  return {
    id,
    finding,
    workflow,
    step,
    agent,
    status: withdrawal ? 'stale' : answer?.option === 'approve' ? 'approved' : status,
    reason: withdrawal?.reason ?? reason,
    summary,
    trial,
    decision,
    files: fileChanges(repair.changes).map(({ path, change }) => ({ path, change })),
    backup: backup && `workflows/${workflow}/${backup}`,
    started_at: isoTime(repair.startedAt),
    moved_at: isoTime(repair.movedAt),
    ...diffView(runtime, repair.diff),
  };
}
