import { count } from '../../../../core/text/words.ts';
import { relativeTime } from '../../../../core/time/duration.ts';
import { schedules as listSchedules, type ScheduleDetail, type SlotView } from '../../../../features/triggers/index.ts';
import { wholeNumber } from '../../../cli/arguments/option-types.ts';
import type { Command } from '../../../cli/command.ts';
import type { Style } from '../../../cli/render/style.ts';
import { indent, lines, oneLine, paragraphs, table } from '../../../cli/render/text.ts';

const DEFAULT_LIMIT = { one: 20, all: 3 };
const MARKS: Record<SlotView['outcome'], string> = {
  started: 'ok',
  skipped: 'skipped',
  missed: 'warning',
  failed: 'error',
};

export const schedules: Command<{ limit?: number }> = {
  usage: 'schedules [workflow]',
  summary: 'See when schedules fire next, and what became of each slot',
  examples: ['schedules', 'schedules digest -n 100'],
  options: (parser) =>
    parser.option(
      '-n, --limit <count>',
      `how many past slots of each (default: ${DEFAULT_LIMIT.one} for one workflow, ${DEFAULT_LIMIT.all} for all)`,
      wholeNumber,
    ),
  async run(session, [workflow], { limit = DEFAULT_LIMIT[workflow ? 'one' : 'all'] }) {
    const app = await session.app();
    const found = await listSchedules(app, { workflow, limit });
    const text = (): string => paragraphs(...found.map((schedule) => render(schedule, session.style, app.clock.now())));
    return { json: found, text: found.length > 0 ? text : () => 'No schedules.' };
  },
};

function render(schedule: ScheduleDetail, style: Style, now: number): string {
  const { workflow, cron, timezone, description, inputs, paused, upcoming, slots } = schedule;
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone: timezone, dateStyle: 'short', timeStyle: 'medium' });
  const local = (iso: string): string => format.format(Date.parse(iso));
  const given = Object.keys(inputs).length > 0 ? `  ${oneLine(JSON.stringify(inputs))}` : '';
  return lines(
    `${style.bold(oneLine(workflow))}  ${cron}  ${timezone}${given}${paused ? style.yellow('  paused') : ''}`,
    indent(style.dim(description)),
    indent(
      table([
        ...upcoming.toReversed().map((at) => [style.dim('·'), local(at), style.dim(relativeTime(at, now))]),
        ...slots.map((slot) => [
          style.mark(MARKS[slot.outcome]),
          local(slot.last),
          slot.count > 1 ? `${slot.outcome} ${count(slot.count, 'slot')} from ${local(slot.first)}` : slot.outcome,
          oneLine(slot.run ?? slot.reason ?? ''),
        ]),
      ]),
    ),
  );
}
