import { Option } from 'commander';
import { runs as listRuns } from '../../../app/lists/lists.ts';
import { runHeadlines } from '../../../app/views/run-headline.ts';
import { type RunView, runView } from '../../../app/views/run-view.ts';
import { RUN_STATUSES, type RunStatus } from '../../../core/runs/run-events.ts';
import { wholeNumber } from '../arguments/option-types.ts';
import type { Command } from '../command.ts';
import { renderRuns } from '../render/run.ts';
import { lines } from '../render/text.ts';

const DEFAULT_LIMIT = { text: 30, json: 1000 };

export const runs: Command<{ limit?: number; status?: RunStatus; search?: string; from?: string; to?: string }> = {
  usage: 'runs [workflow]',
  summary: 'List runs, newest first',
  examples: ['runs', 'runs digest --status failed', 'runs --search "timed out" --from 7d'],
  options: (parser) =>
    parser
      .addOption(new Option('--status <status>', 'only runs with this status').choices(RUN_STATUSES))
      .option('--search <words>', 'only runs with these words in an input, an item, an error or their id')
      .option('--from <time>', 'only runs that started on or after a date or a time, or within a duration such as 7d')
      .option('--to <time>', 'only runs that started on or before this')
      .option(
        '-n, --limit <count>',
        `how many (default: ${DEFAULT_LIMIT.text}, or ${DEFAULT_LIMIT.json} with --json)`,
        wholeNumber,
      ),
  async run(
    session,
    [workflow],
    { status, search: q, from, to, limit = DEFAULT_LIMIT[session.json ? 'json' : 'text'] },
  ) {
    const app = await session.app();
    const found = await listRuns(app, { workflow, status: status && [status], q, from, to, limit: limit + 1 });
    const shown = found.slice(0, limit);
    const views: RunView[] = [];
    for (const run of session.json ? shown : []) views.push(await runView(app, run));
    const more = found.length > limit && `There are more than ${limit}. Raise --limit to see them.`;
    if (more && session.json) session.warn(more);
    const headlines = await runHeadlines(app, shown);
    const text = (): string => lines(renderRuns(headlines, session.style, app.clock.now()), more);
    return { json: views, text: shown.length > 0 ? text : () => 'No runs.' };
  },
};
