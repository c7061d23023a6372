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
      schedules: async () => (await import('./commands/schedules-command.ts')).schedules,
      backfill: async () => (await import('./commands/backfill-command.ts')).backfill,
      events: async () => (await import('./commands/event-commands.ts')).events,
      replay: async () => (await import('./commands/event-commands.ts')).replay,
      pause: async () => (await import('./commands/pause-commands.ts')).pause,
      unpause: async () => (await import('./commands/pause-commands.ts')).unpause,
    },
  },
  async beforeRun(session, { name }) {
    const rename = await suspectedRename(await session.app(), name);
    if (rename) session.warn(`${oneLine(rename.message)} This run starts without that state.\n`);
  },
  renameNote: ({ paused, to }, session) =>
    paused && `It is still paused. To undo that: ${session.command('unpause', to)}`,
  status: async () => (await import('./status.ts')).SCHEDULE_STATUS,
  show: { event: async (session, id) => (await import('./commands/event-commands.ts')).showEvent(session, id) },
  sectionBeforeSteps: ({ slot, event }, { style }) =>
    (slot && `  ${style.dim('It stands for the slot of')} ${slot}`) ||
    (event && `  ${style.dim('It was started by the event')} ${event}`),
  routes: async () => [
    ...(await import('./routes/schedule-routes.ts')).SCHEDULE_ROUTES,
    ...(await import('./routes/event-routes.ts')).TRIGGER_EVENT_ROUTES,
  ],
  hooks: async () => (await import('./webhooks/mount-webhooks.ts')).mountWebhooks,
  mcpTools: async () => (await import('./mcp-tools.ts')).EVENT_TOOLS,
  apiFields: () => ({
    run: { slot: z.nullable(z.iso.datetime()), event: z.nullable(z.string()) },
    fleet: { paused: z.boolean() },
    workflow: {
      paused: z.boolean(),
      next_fire: z.nullable(z.iso.datetime()),
      missed: required(z.int(), 'Slots of its schedules that were missed in the past seven days.'),
    },
  }),
};
