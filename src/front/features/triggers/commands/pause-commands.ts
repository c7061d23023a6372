import { CountersignError } from '../../../../core/errors.ts';
import { count, list } from '../../../../core/text/words.ts';
import { setPaused } from '../../../../features/triggers/index.ts';
import { requireProject } from '../../../../host/project/require-project.ts';
import type { Command } from '../../../cli/command.ts';
import { lines, oneLine } from '../../../cli/render/text.ts';

export const pause = toggle(
  'pause',
  "Stop a workflow's schedules and other triggers from starting runs, or every workflow's",
);
export const unpause = toggle('unpause', 'Let paused schedules and triggers start runs again');

function toggle(name: 'pause' | 'unpause', summary: string): Command<{ all?: boolean }> {
  return {
    usage: `${name} [workflow]`,
    summary,
    examples: [`${name} digest`, `${name} --all`],
    options: (parser) => parser.option('--all', 'every workflow, as when no workflow is named'),
    async run(session, [workflow], { all }) {
      if (all && workflow !== undefined)
        throw new CountersignError('usage', 'Name a workflow or give --all, not both.');
      requireProject(session.project);
      const app = await session.app({ create: true });
      const view = await setPaused(app, workflow, name === 'pause', await session.caller());
      const { paused, changed, also_paused, paused_events } = view;
      const listing = session.command('events', ...(workflow ? [workflow] : []), '--outcome', 'paused');
      const state = changed
        ? paused
          ? 'is paused'
          : 'is no longer paused'
        : paused
          ? 'was already paused'
          : 'was not paused';
      const text = (): string =>
        lines(
          `${oneLine(workflow ?? 'The fleet')} ${state}.`,
          paused && `Runs that have begun go on. To undo it: ${session.command('unpause', workflow ?? '--all')}`,
          !paused && also_paused.length > 0 && `Still paused: ${oneLine(list(also_paused))}.`,
          paused_events > 0 &&
            `${count(paused_events, 'event')} came meanwhile and started no run. To choose which to replay: ${listing}`,
        );
      return { json: view, text };
    },
  };
}
