export type { FindingTrend, WorkflowTrend } from '../../../src/features/pulse/operations/trends/trends.ts';
export type { FindingView } from '../../../src/features/pulse/views/finding-view.ts';
export type { RepairView } from '../../../src/features/pulse/views/repair-view.ts';
