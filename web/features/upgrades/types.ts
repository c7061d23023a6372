export type {
  RungView,
  StuckView,
  UpgradeAttemptView,
  UpgradeStatusView,
} from '../../../src/features/upgrades/views.ts';
