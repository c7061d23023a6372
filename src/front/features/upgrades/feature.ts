import * as z from 'zod/mini';
import type { FrontFeature } from '../../feature.ts';
import { renderUpgradeSection } from './run-section.ts';

export const upgrades: FrontFeature = {
  commands: {
    heading: 'Upgrading',
    after: 'retract',
    loaders: {
      upgrades: async () => (await import('./commands.ts')).upgrades,
      upgrade: async () => (await import('./commands.ts')).upgrade,
    },
  },
  describeSideRun: { upgrade: ({ subject }) => subject?.to?.toString() },
  sectionBeforeSteps: renderUpgradeSection,
  blockingDecision: 'upgrade',
  demo: async () => ({
    fix: {
      title: 'An upgrade mends the script',
      text: 'The engine applies it to a copy, checks the copy, and only then puts it in place.',
      apply: (await import('../../../app/demo/demo.ts')).addDemoUpgrade,
    },
  }),
  routes: async () => (await import('./routes.ts')).UPGRADE_ROUTES,
  apiFields() {
    const version = z.nullable(z.string());
    return { run: { upgrades: z.array(z.object({ from: version, to: version, result: z.string() })) } };
  },
};
