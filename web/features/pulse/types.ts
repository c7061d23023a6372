export type { FindingTrend, FindingView, RepairView, WorkflowTrend } from '../../../src/features/pulse/index.ts';
