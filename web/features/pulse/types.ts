export type {
  FindingDetail,
  FindingTrend,
  FindingView,
  RepairView,
  WorkflowTrend,
} from '../../../src/features/pulse/index.ts';
