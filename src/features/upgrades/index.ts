export { chosenWorkflows, upgradeAttempt, upgrades } from './operations/list-upgrades.ts';
export { stuckUpgrades } from './operations/stuck-upgrades.ts';
export { upgrade } from './operations/upgrade.ts';
export { upgradeJob } from './operations/upgrade-job.ts';
export { openLadder } from './runner/create-context.ts';
export type {
  AttemptHeadline,
  RungView,
  StuckView,
  UpgradeAttemptView,
  UpgradeResultView,
  UpgradeStatusView,
  UpgradeView,
} from './views.ts';
export { rungView } from './views.ts';
