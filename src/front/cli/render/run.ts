import type { RunHeadline, RunView, StepView } from '../../../app/views/run-view.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { count, formatBytes, list, truncate } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { Session } from '../session.ts';
import { renderVerdict, subjectOf } from './decision.ts';
import { renderPulse } from './finding.ts';
import type { Style } from './style.ts';
import { indent, labelled, lines, oneLine, paragraphs, safeOutput, table, took } from './text.ts';
import { renderUsage, turnDetails } from './turn.ts';
import { renderRungs } from './upgrade.ts';

export function statusOf({ status, stalled }: RunHeadline): string {
  return stalled && status === 'running' ? 'interrupted' : status;
}

/** How a run stands and what to type next, for the end of a command that has shown its steps going by. */
export function renderSummary(run: RunView, session: Session, now: number): string {
  return paragraphs(
    renderUpgrades(run, session.style),
    renderOutcomes(run, session.style),
    renderPulse(run.pulse, session),
    renderHeadline(run, session.style),
    renderNext(run, session, now),
  );
}

/** A run in full, for `show`. */
export function renderRun(run: RunView, session: Session, now: number): string {
  const { style } = session;
  const inputs = Object.entries(run.inputs).map(
    ([name, value]) => `${name}=${truncate(oneLine(JSON.stringify(value)), 80)}`,
  );
  const facts = [
    [
      'started',
      `${run.created_at} (${relativeTime(run.created_at, now)}), ${run.parent ? `by ${run.parent}` : `${run.trigger}, by ${oneLine(run.started_by.name)}`}`,
    ],
    ['inputs', inputs.join(' ')],
    ['contract', oneLine(run.contract ?? '')],
    ['used', renderUsage(run.usage)],
    ['evidence', oneLine(run.dir)],
  ];
  const decisions = run.decisions.map((decision) =>
    lines(
      `${style.bold(subjectOf(decision))}  ${style.dim(decision.id)}  ${truncate(oneLine(decision.message), 100)}`,
      indent(renderVerdict(decision, style, now)),
    ),
  );
  return paragraphs(
    lines(
      renderHeadline(run, style),
      labelled(
        facts.filter(([, value]) => value),
        style,
      ),
    ),
    renderUpgrades(run, style),
    run.steps.length > 0 && section('Steps', table(run.steps.map((step) => stepRow(step, style))), style),
    decisions.length > 0 && section('Decisions', lines(...decisions), style),
    renderOutcomes(run, style),
    renderPulse(run.pulse, session),
    renderNext(run, session, now),
  );
}

export function renderRuns(runs: RunHeadline[], style: Style, now: number): string {
  const rows = runs.map((run) => [
    style.bold(run.id),
    oneLine(run.workflow),
    style.status(statusOf(run)),
    relativeTime(run.created_at, now),
    took(run.created_at, run.finished_at),
    style.dim(truncate(oneLine(run.error ?? ''), 70)),
  ]);
  return table([['RUN', 'WORKFLOW', 'STATUS', 'STARTED', 'TOOK', ''].map(style.dim), ...rows]);
}

function section(title: string, body: string, style: Style): string {
  return `${style.bold(title)}\n${indent(body)}`;
}

function renderHeadline(run: RunView, style: Style): string {
  const duration = took(run.created_at, run.finished_at);
  const title = `${style.status(statusOf(run))}  ${style.bold(oneLine(run.workflow))}  ${run.id}${duration && style.dim(`  ${duration}`)}`;
  return lines(title, run.error && indent(safeOutput(run.error)));
}

function stepRow(step: StepView, style: Style): string[] {
  const files = step.files.map(
    ({ name, bytes, masked }) => `${name} (${formatBytes(bytes)}${masked ? ', shown masked' : ''})`,
  );
  const details = [
    step.status === 'succeeded' ? '' : step.status,
    ...turnDetails(step),
    step.attempts > 1 && count(step.attempts, 'attempt'),
    step.error,
    step.child && `run ${step.child}`,
    list(files),
    step.checks.length > 0 &&
      `${step.checks.filter(({ passed }) => passed).length}/${count(step.checks.length, 'check')} passed`,
    ...Object.entries(step.metrics).map(([name, value]) => `${name}=${value}`),
    step.confined_like &&
      !step.error &&
      `confined like the agent "${step.confined_like.agent}", which wrote to ${step.confined_like.path}`,
    step.network?.reached[0] && `reached ${list(step.network.reached)}`,
    step.network?.refused[0] && `refused ${list(step.network.refused)}`,
    ...step.concerns.map((concern) => `concern: ${concern}`),
  ];
  const duration = step.attempts > 0 || step.child ? took(step.started_at, step.finished_at) : '';
  return [
    `${style.mark(step.status)} ${shortPath(step.path)}`,
    style.dim(step.kind),
    style.dim(duration),
    oneLine(details.filter(Boolean).join(' · ')),
  ];
}

export function renderUpgrades({ upgrades, workflow, on_old_contract }: RunView, style: Style): string | false {
  const waived = on_old_contract && style.yellow('It ran on the old contract.');
  return upgrades.length > 0 && section('Upgrades', lines(renderRungs(upgrades, workflow, style), waived), style);
}

function renderOutcomes({ outcomes, finished_at, status }: RunView, style: Style): string | false {
  const rows = outcomes.map(({ text, met, reason }) => {
    const mark = style.mark(met === null ? 'skipped' : met ? 'succeeded' : 'failed');
    return `${mark} ${oneLine(text)}${met ? '' : style.dim(`  (${oneLine(reason ?? 'does not apply')})`)}`;
  });
  return finished_at !== null && status !== 'blocked' && rows.length > 0 && section('Outcomes', lines(...rows), style);
}

function renderNext(run: RunView, session: Session, now: number): string {
  const open = run.decisions.filter(
    ({ status, path, kind }) => status === 'open' && (path !== null || kind === 'upgrade'),
  );
  const failures = run.status === 'failed' ? run.steps.filter(({ status }) => status === 'failed') : [];
  const cause = failures.findLast(({ id, attempts }) => attempts > 0 && run.error?.startsWith(`Step "${id}"`));
  const rows = open.flatMap(({ id, step, options, deadline, default: fallback }) => [
    [step ? `Read "${step}"` : 'Read why', session.command('show', id)],
    ['Then answer', session.answerCommand(id, options)],
    ...(deadline ? [['Or wait', `the timer chooses "${fallback}" ${relativeTime(deadline, now)}`]] : []),
    ...(fallback && !deadline ? [['Its timer', 'starts when its notice is taken, or you are shown it']] : []),
  ]);
  for (const { path, status } of run.turns)
    rows.push([
      `"${shortPath(path)}"`,
      status === 'taken'
        ? 'your agent is at work'
        : `ask your agent to take its turn, through ${session.command('mcp')}`,
    ]);
  if (run.stalled || (run.status === 'waiting' && rows.length === 0))
    rows.push(['Carry on', session.command('resume', run.id)]);
  if (cause) rows.push(['See why', session.command('logs', run.id, cause.id)]);
  if (failures.length > 0 && !run.parent) rows.push(['Try again', session.command('retry', run.id)]);
  return labelled(rows, session.style);
}
