import { clearErrorNotice, notifyOfErrors } from '../../../features/notify/feature.ts';
import type { FrontFeature } from '../../feature.ts';

export const notify: FrontFeature = {
  commands: {
    heading: 'Leaving it running',
    after: 'service',
    loaders: { notices: async () => (await import('./command.ts')).notices },
  },
  async onPlanError(session, typed, error) {
    if (!session.isInteractive)
      await notifyOfErrors(session.project, typed, error, () => session.app({ create: true }));
  },
  beforeRun: async (session, { typed }) => clearErrorNotice(await session.app(), typed),
  status: async () => ({ remedies: { notices_waiting: ['See them', 'notices'] } }),
  routes: async () => (await import('./routes.ts')).NOTICE_ROUTES,
};
