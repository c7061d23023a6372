export type {
  RungView,
  StuckView,
  UpgradeAttemptView,
  UpgradeStatusView,
} from '../../../src/features/upgrades/index.ts';
