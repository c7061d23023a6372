import type { Feature } from '../../runtime/feature/feature.ts';
import type { RequestKind } from '../../runtime/requests/accept.ts';
import { LADDER_FOLDER } from './ladder/folder.ts';
import { UPGRADE_SETTINGS } from './model/settings.ts';
import type { UpgradeTask } from './operations/upgrade-job.ts';
import { isUpgradeCheckNeeded } from './preflight/is-needed.ts';
import { UPGRADE_UPKEEP, UPGRADES } from './store.ts';
import { UPGRADE_VIEWS } from './views.ts';

const UPGRADE_REQUEST: RequestKind<UpgradeTask> = {
  title: (workflow) => `The upgrade of "${workflow}"`,
  needsFolder: true,
  job: async (runtime, { workflow, task, by }) =>
    (await import('./operations/upgrade-job.ts')).authorisedUpgradeJob(runtime, [workflow], { workflow, ...task }, by),
};

/** Upgrades each workflow to the project's current contract before it runs, and verifies the result. */
export const upgrades: Feature = {
  settings: UPGRADE_SETTINGS,
  folder: {
    name: LADDER_FOLDER,
    errors: async (project, settings) => (await import('./ladder/load.ts')).ladderErrors(project, settings),
    async validate(project, settings, definitions, isWhole) {
      if (!isWhole && definitions.every(({ workflow }) => workflow.contract === undefined)) return [];
      return (await import('./ladder/load.ts')).ladderProblems(project, settings, definitions);
    },
    editorSchemas: async () => ({ 'upgrade.schema.json': (await import('./model/rung-schema.ts')).rungEditorSchema() }),
  },
  projections: () => [UPGRADES],
  upkeep: UPGRADE_UPKEEP,
  views: UPGRADE_VIEWS,
  sideRuns: [
    {
      name: 'upgrade',
      purpose: async () => (await import('./attempt/purpose.ts')).UPGRADE_PURPOSE,
      staged: {
        resume: async (runtime, { workflow, id }, signal) =>
          (await import('./operations/upgrade.ts')).resumeUpgrade(runtime, workflow, id, signal),
        giveUp: async (runtime, run) => (await import('./attempt/attempt.ts')).abandonCutOffAttempt(runtime, run),
      },
    },
  ],
  requests: { upgrade: UPGRADE_REQUEST },
  preflight: {
    isNeeded: isUpgradeCheckNeeded,
    begin: async (...run) => (await import('./preflight/prepare.ts')).prepareUpgrades(...run),
  },
  checkRetry: async (...retry) => (await import('./preflight/required-rung.ts')).refuseBelowRequired(...retry),
};
