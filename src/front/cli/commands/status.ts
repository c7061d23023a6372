import { type Status, statusForCommand, type WorkflowStatus } from '../../../app/status/status.ts';
import { count } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { StatusOutput } from '../../feature.ts';
import type { Command } from '../command.ts';
import { renderInbox } from '../render/decision.ts';
import { statusOf } from '../render/run-summary.ts';
import type { Style } from '../render/style.ts';
import { lines, oneLine, paragraphs, table } from '../render/text.ts';
import { renderLock } from '../render/waiting.ts';
import type { Session } from '../session.ts';

const REMEDIES: StatusOutput['remedies'] = {
  disk_low: ['Remove old runs', 'prune'],
  unknown_runs: ['See which', 'audit'],
  project_error: ['See every problem', 'validate'],
};

export const status: Command = {
  usage: 'status',
  summary: 'See every workflow, and what needs you',
  examples: ['status'],
  async run(session) {
    const app = await session.app();
    const fleet = await statusForCommand(app);
    const now = app.clock.now();
    const added = await Promise.all(session.features.flatMap((feature) => feature.status?.() ?? []));
    const text = (): string =>
      paragraphs(
        fleet.workflows.length > 0
          ? renderWorkflows(fleet.workflows, added, session.style, now)
          : `There are no workflows in ${oneLine(fleet.project)}. Start with: ${session.command('init')}`,
        fleet.decisions.length > 0 && renderInbox(fleet.decisions, session.style, now),
        lines(...fleet.locks.map((lock) => renderLock(lock, session.style, now))),
        renderFooter(fleet, added, session, now),
      );
    return { json: fleet, text };
  },
};

function renderWorkflows(workflows: WorkflowStatus[], added: StatusOutput[], style: Style, now: number): string {
  const columns = added.flatMap((output) => output.columns?.(workflows, style, now) ?? []);
  const row = (workflow: WorkflowStatus): string[] => {
    const { name, last_run, recent, errors, open_decisions } = workflow;
    const notes = [
      errors > 0 && style.red(`${count(errors, 'error')} in its files`),
      open_decisions > 0 && style.yellow(count(open_decisions, 'open decision')),
      ...added.flatMap((output) => output.notes?.(workflow, style, now)),
    ];
    return [
      style.bold(oneLine(name)),
      last_run ? style.status(statusOf(last_run)) : style.dim('never run'),
      last_run ? relativeTime(last_run.created_at, now) : '',
      recent.toReversed().map(style.mark).join(''),
      ...columns.map(({ cell }) => cell(workflow)),
      notes.filter(Boolean).join(', '),
    ];
  };
  const headings = ['WORKFLOW', 'LAST RUN', '', 'RECENT', ...columns.map(({ heading }) => heading)];
  return table([headings.map(style.dim), ...workflows.map(row)]);
}

function renderFooter(fleet: Status, added: StatusOutput[], session: Session, now: number): string {
  const { workers, warnings, active } = fleet;
  const remedies = Object.assign({ ...REMEDIES }, ...added.map((output) => output.remedies)) as typeof REMEDIES;
  const { style } = session;
  const warn = (text: string, ...command: string[]): string =>
    `${style.mark('warning')} ${oneLine(text)} ${session.command(...command)}`;
  return lines(
    ...workers.map(({ host, pid, started_at }) =>
      style.dim(`Scheduler on ${oneLine(host)} (pid ${pid}), started ${relativeTime(started_at, now)}`),
    ),
    ...added.map((output) => output.fleetWarning?.(fleet)).map((warning) => warning && warn(...warning)),
    ...warnings.map(({ code, message }) => {
      const [label, command] = remedies?.[code] ?? ['Check this machine', 'doctor'];
      return warn(`${message} ${label}:`, command);
    }),
    ...active
      .filter((run) => run.stalled)
      .map((run) => warn(`No process is executing ${run.workflow}:`, 'resume', run.id)),
  );
}
