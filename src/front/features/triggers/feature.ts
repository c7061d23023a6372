import * as z from 'zod/mini';
import { required } from '../../../core/yaml/fields.ts';
import { suspectedRename } from '../../../features/triggers/feature.ts';
import { oneLine } from '../../cli/render/text.ts';
import type { FrontFeature } from '../../feature.ts';

export const triggers: FrontFeature = {
  commands: {
    heading: 'Leaving it running',
    after: 'service',
    loaders: {
      schedules: async () => (await import('./schedules-command.ts')).schedules,
      pause: async () => (await import('./pause-commands.ts')).pause,
      unpause: async () => (await import('./pause-commands.ts')).unpause,
    },
  },
  async beforeRun(session, { name }) {
    const rename = await suspectedRename(await session.app(), name);
    if (rename) session.warn(`${oneLine(rename.message)} This run starts without that state.\n`);
  },
  renameNote: ({ paused, to }, session) =>
    paused && `It is still paused. To undo that: ${session.command('unpause', to)}`,
  status: async () => (await import('./status.ts')).SCHEDULE_STATUS,
  routes: async () => (await import('./routes.ts')).SCHEDULE_ROUTES,
  apiFields: () => ({
    fleet: { paused: z.boolean() },
    workflow: {
      paused: z.boolean(),
      next_fire: z.nullable(z.iso.datetime()),
      missed: required(z.int(), 'Slots of its schedules that were missed in the past seven days.'),
    },
  }),
};
