import { type LearningView, learnings as listLearnings } from '../../../app/memory/learnings.ts';
import { retract as retractRecord } from '../../../app/memory/retract.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { Command } from '../command.ts';
import type { Style } from '../render/style.ts';
import { indent, lines, oneLine, paragraphs, safe } from '../render/text.ts';

export const learnings: Command = {
  usage: 'learnings <workflow>',
  summary: "List what a workflow's agents have noted for later turns",
  examples: ['learnings digest'],
  async run(session, [workflow = '']) {
    const { style } = session;
    const app = await session.app();
    const found = await listLearnings(app, workflow);
    const active = found.find(({ retracted }) => !retracted);
    const hint =
      active && `${style.dim('If one is wrong:')} ${session.command('retract', active.id, '--why', 'REASON')}`;
    return {
      json: found,
      text: () =>
        paragraphs(...found.map((learning) => renderLearning(learning, style, app.clock.now())), hint) ||
        'Its agents have recorded no learnings.',
    };
  },
};

export const retract: Command<{ why?: string }> = {
  usage: 'retract <id>',
  summary: 'Keep a learning, finding or decision out of all later prompts',
  examples: ['retract l-8c2w --why "The API was only down that day"'],
  options: (parser) => parser.option('--why <text>', 'what is wrong with it, for the record (required)'),
  async run(session, [typed = ''], { why = '' }) {
    const retraction = await retractRecord(await session.app(), typed, why, await session.caller());
    return {
      json: retraction,
      text: () => `${retraction.id} is retracted. It stays on record, and no later turn is told it.`,
    };
  },
};

function renderLearning(learning: LearningView, style: Style, now: number): string {
  const { id, text, agent, step, run, recorded_at, retracted, in_context } = learning;
  return lines(
    `${style.bold(id)}  ${style.dim(`${agent} at ${step} in ${run}, ${relativeTime(recorded_at, now)}`)}`,
    indent(safe(text)),
    retracted
      ? indent(style.yellow(`Retracted by ${oneLine(retracted.retracted_by.name)}: ${oneLine(retracted.why)}`))
      : !in_context && indent(style.dim('Newer learnings have taken its room in prompts.')),
  );
}
