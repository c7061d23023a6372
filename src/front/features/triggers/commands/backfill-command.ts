import { count } from '../../../../core/text/words.ts';
import { backfill as queueSlots } from '../../../../features/triggers/index.ts';
import { requireProject } from '../../../../host/project/require-project.ts';
import type { Command } from '../../../cli/command.ts';
import { paragraphs, table } from '../../../cli/render/text.ts';
import { addQueueOption, carryOnQueued } from './queued-runs.ts';

export const backfill: Command<{ from: string; to?: string; dryRun?: boolean; wait?: boolean }> = {
  usage: 'backfill <workflow>',
  summary: "Run a range of a schedule's past slots, oldest first",
  examples: ['backfill digest --from 2026-03-01 --to 2026-03-07'],
  options: (parser) =>
    addQueueOption(
      parser
        .requiredOption('--from <time>', "the first date or time, in the schedule's zone unless it has an offset")
        .option('--to <time>', 'the last date or time (default: now)')
        .option('--dry-run', 'list the slots, and run none'),
    ),
  async run(session, [workflow = ''], { from, to, dryRun, wait }) {
    requireProject(session.project);
    const app = await session.app({ create: !dryRun });
    const queued = await queueSlots(app, { workflow, from, to, dryRun }, await session.caller());
    session.say(`${dryRun ? 'Would queue' : 'Queued'} ${count(queued.length, 'run')}.\n`);
    const { statuses, exit, note } = await carryOnQueued(
      session,
      queued.flatMap(({ run }) => run ?? []),
      wait,
    );
    const slots = queued.map((slot) => ({ ...slot, status: statuses.get(slot.run ?? '') ?? null }));
    const rows = slots.map(({ slot, run, status }) => [slot, run ?? '', status ? session.style.status(status) : '']);
    return { json: slots, text: () => paragraphs(table(rows), note), exit };
  },
};
