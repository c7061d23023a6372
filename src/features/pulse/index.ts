export { type Citation, type Examples, FINDING_STATUSES } from './model/finding.ts';
export { acknowledge, dismiss, finding, findings, undismiss } from './operations/findings.ts';
export { repair, repairAskedBy, repairsOf, rollBackRepair } from './operations/repair.ts';
export { repairJob, rollBackJob } from './operations/repair-jobs.ts';
export { type FindingTrend, findingTrend, type WorkflowTrend, workflowTrend } from './operations/trends/trends.ts';
export type { FindingDetail } from './views/finding-history.ts';
export type { FindingView } from './views/finding-view.ts';
export type { RepairView } from './views/repair-view.ts';
