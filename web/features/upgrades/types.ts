export type { RungView, StandingView, StuckView, UpgradeAttemptView } from '../../../src/features/upgrades/views.ts';
