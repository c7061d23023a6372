import { status as fleetStatus, type Status, type WorkflowStatus } from '../../../app/status/status.ts';
import { count } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { Command } from '../command.ts';
import { renderInbox } from '../render/decision.ts';
import { statusOf } from '../render/run.ts';
import type { Style } from '../render/style.ts';
import { lines, oneLine, paragraphs, table } from '../render/text.ts';
import { pulseNotes, VERDICT_HEADINGS, verdictCells } from '../render/verdicts.ts';
import type { Session } from '../session.ts';

const WAY_OUT: Record<Status['warnings'][number]['code'], [string, string]> = {
  disk_low: ['Remove old runs', 'prune'],
  unknown_runs: ['See which', 'audit'],
  project_error: ['See every problem', 'validate'],
  likely_rename: ['See the runs', 'runs'],
  no_scheduler: ['Start one', 'serve'],
  notices_waiting: ['See them', 'notices'],
};

export const status: Command = {
  usage: 'status',
  summary: 'See every workflow, and what needs you',
  examples: ['status'],
  async run(session) {
    const app = await session.app();
    const fleet = await fleetStatus(app);
    const now = app.clock.now();
    const text = (): string =>
      paragraphs(
        fleet.workflows.length > 0
          ? renderWorkflows(fleet.workflows, session.style, now)
          : `There are no workflows in ${oneLine(fleet.project)}. Start with: ${session.command('init')}`,
        fleet.decisions.length > 0 && renderInbox(fleet.decisions, session.style, now),
        renderFooter(fleet, session, now),
      );
    return { json: fleet, text };
  },
};

function renderWorkflows(workflows: WorkflowStatus[], style: Style, now: number): string {
  const hasSchedules = workflows.some(({ schedules }) => schedules.length > 0);
  const row = (workflow: WorkflowStatus): string[] => {
    const { name, last_run, recent, paused, next_fire, schedules } = workflow;
    const next = next_fire
      ? relativeTime(next_fire, now)
      : paused && schedules.length > 0
        ? style.yellow('paused')
        : '';
    return [
      style.bold(oneLine(name)),
      last_run ? style.status(statusOf(last_run)) : style.dim('never run'),
      last_run ? relativeTime(last_run.created_at, now) : '',
      recent.toReversed().map(style.mark).join(''),
      ...verdictCells(workflow.pulse, style),
      ...(hasSchedules ? [next] : []),
      notesOf(workflow, style, now),
    ];
  };
  const heading = ['WORKFLOW', 'LAST RUN', '', 'RECENT', ...VERDICT_HEADINGS, hasSchedules ? 'NEXT' : ''];
  return table([heading.map(style.dim), ...workflows.map(row)]);
}

function notesOf(
  { errors, open_decisions, missed, paused, schedules, pulse }: WorkflowStatus,
  style: Style,
  now: number,
): string {
  const [overdue] = paused ? [] : schedules.flatMap(({ overdue_since }) => overdue_since ?? []).sort();
  const notes = [
    errors > 0 && style.red(`${count(errors, 'error')} in its files`),
    open_decisions > 0 && style.yellow(count(open_decisions, 'open decision')),
    ...pulseNotes(pulse, style),
    missed > 0 && style.yellow(count(missed, 'missed slot')),
    overdue && style.yellow(`was due ${relativeTime(overdue, now)}`),
  ];
  return notes.filter(Boolean).join(', ');
}

function renderFooter({ workers, paused, warnings, active }: Status, session: Session, now: number): string {
  const { style } = session;
  const warn = (text: string, ...command: string[]): string =>
    `${style.mark('warning')} ${oneLine(text)} ${session.command(...command)}`;
  return lines(
    ...workers.map(({ host, pid, started_at }) =>
      style.dim(`Scheduler on ${oneLine(host)} (pid ${pid}), started ${relativeTime(started_at, now)}`),
    ),
    paused && warn('The fleet is paused:', 'unpause', '--all'),
    ...warnings.map(({ code, message }) => warn(`${message} ${WAY_OUT[code][0]}:`, WAY_OUT[code][1])),
    ...active
      .filter((run) => run.stalled)
      .map((run) => warn(`No process is carrying ${run.workflow} on:`, 'resume', run.id)),
  );
}
