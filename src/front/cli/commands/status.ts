import { status as fleetStatus, type WorkflowStatus } from '../../../app/status.ts';
import { count } from '../../../core/words.ts';
import type { Command } from '../command.ts';
import { renderInbox } from '../render/decision.ts';
import { statusOf } from '../render/run.ts';
import type { Style } from '../render/style.ts';
import { lines, oneLine, paragraphs, relativeTime, table } from '../render/text.ts';

export const status: Command = {
  usage: 'status',
  summary: 'See every workflow, and what needs you',
  examples: ['status'],
  async run(session) {
    const { style } = session;
    const app = await session.app();
    const fleet = await fleetStatus(app);
    const now = app.clock.now();
    const stalled = fleet.active.filter((run) => run.stalled);
    const heading = ['WORKFLOW', 'LAST RUN', '', 'RECENT', ''].map(style.dim);
    const text = (): string =>
      paragraphs(
        fleet.workflows.length > 0
          ? table([heading, ...fleet.workflows.map((workflow) => row(workflow, style, now))])
          : `There are no workflows in ${oneLine(fleet.project)}. Start with: ${session.command('init')}`,
        fleet.decisions.length > 0 && renderInbox(fleet.decisions, style, now),
        lines(
          ...stalled.map(
            (run) =>
              `${style.mark('warning')} No process is carrying ${oneLine(run.workflow)} on: ${session.command('resume', run.id)}`,
          ),
        ),
      );
    return { json: fleet, text };
  },
};

function row({ name, last_run, recent, errors, open_decisions }: WorkflowStatus, style: Style, now: number): string[] {
  const notes = [
    errors > 0 && style.red(`${count(errors, 'error')} in its files`),
    open_decisions > 0 && style.yellow(count(open_decisions, 'open decision')),
  ];
  return [
    style.bold(oneLine(name)),
    last_run ? style.status(statusOf(last_run)) : style.dim('never run'),
    last_run ? relativeTime(last_run.created_at, now) : '',
    recent.toReversed().map(style.mark).join(''),
    notes.filter(Boolean).join(', '),
  ];
}
