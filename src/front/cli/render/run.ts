import type { RunHeadline } from '../../../app/views/run-headline.ts';
import type { RunView, StepView } from '../../../app/views/run-view.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { count, formatBytes, list, truncate } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { Session } from '../session.ts';
import { renderVerdict, subjectOf } from './decision.ts';
import { renderLoops } from './loops.ts';
import { renderHeadline, renderNext, sectionsAfterSteps, sectionsBeforeSteps, statusOf } from './run-summary.ts';
import type { Style } from './style.ts';
import { indent, labelled, lines, oneLine, paragraphs, section, table, took } from './text.ts';
import { renderUsage, turnDetails } from './turn.ts';
import { renderSignals } from './waiting.ts';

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
    sectionsBeforeSteps(run, session),
    run.steps.length > 0 && section('Steps', table(run.steps.map((step) => stepRow(step, style))), style),
    decisions.length > 0 && section('Decisions', lines(...decisions), style),
    run.signals.length > 0 && section('Signals', renderSignals(run, now), style),
    renderLoops(run, session, Infinity),
    sectionsAfterSteps(run, session),
    renderNext(run, session, now),
  );
}

export function renderRuns(runs: RunHeadline[], style: Style, now: number): string {
  const rows = runs.map((run) => [
    style.bold(run.id),
    oneLine(run.workflow),
    style.status(statusOf(run)),
    relativeTime(run.created_at, now),
    took(run),
    style.dim(truncate(oneLine(run.error ?? ''), 70)),
  ]);
  return table([['RUN', 'WORKFLOW', 'STATUS', 'STARTED', 'TOOK', ''].map(style.dim), ...rows]);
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
    step.checkout && `${step.checkout.remote} at ${step.checkout.base?.slice(0, 12) ?? 'no commit'}`,
    ...step.commits.map(({ step: id, commit }) => `${id} committed as ${commit.slice(0, 12)}`),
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
  const duration = step.attempts > 0 || step.child ? took(step) : '';
  return [
    `${style.mark(step.status)} ${shortPath(step.path)}`,
    style.dim(step.kind),
    style.dim(duration),
    oneLine(details.filter(Boolean).join(' · ')),
  ];
}
