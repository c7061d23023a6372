import type { RunHeadline } from '../../../app/views/run-headline.ts';
import type { RunView } from '../../../app/views/run-view.ts';
import { shortPath } from '../../../core/runs/paths.ts';
import { count, truncateMiddle } from '../../../core/text/words.ts';
import { relativeTime } from '../../../core/time/duration.ts';
import type { Session } from '../session.ts';
import { renderLoops } from './loops.ts';
import type { Style } from './style.ts';
import { indent, labelled, lines, oneLine, paragraphs, safeOutput, section, took } from './text.ts';
import { waitingRows } from './waiting.ts';

/** How many of a loop's items a summary lists. `show` lists them all. */
const LISTED_ITEMS = 50;
/** How many open questions get their commands printed. The inbox has the rest. */
const LISTED_QUESTIONS = 5;

export function statusOf({ status, stalled, cancelling }: RunHeadline): string {
  if (cancelling && !stalled) return 'cancelling';
  return stalled && status === 'running' ? 'interrupted' : status;
}

/** A run's status and the commands to run next. It leaves out the steps, which were already printed as progress. */
export function renderSummary(run: RunView, session: Session, now: number): string {
  return paragraphs(
    sectionsBeforeSteps(run, session),
    renderLoops(run, session, LISTED_ITEMS),
    sectionsAfterSteps(run, session),
    renderHeadline(run, session.style),
    renderNext(run, session, now),
  );
}

/** The status of a batch that still waits, and where to find the rest. */
export function renderBriefly(run: RunHeadline, session: Session): string {
  const rows = [
    ['Open questions', session.command('inbox')],
    ['Every item', session.command('show', run.id)],
  ];
  return paragraphs(renderHeadline(run, session.style), labelled(rows, session.style));
}

export function sectionsBeforeSteps(run: RunView, session: Session): string {
  return paragraphs(...session.features.map((feature) => feature.sectionBeforeSteps?.(run, session)));
}

export function sectionsAfterSteps(run: RunView, session: Session): string {
  return paragraphs(
    renderOutcomes(run, session.style),
    ...session.features.map((feature) => feature.sectionAfterSteps?.(run, session)),
  );
}

export function renderHeadline(run: RunHeadline, style: Style): string {
  const duration = took(run);
  const title = `${style.status(statusOf(run))}  ${style.bold(oneLine(run.workflow))}  ${run.id}${duration && style.dim(`  ${duration}`)}`;
  return lines(title, run.error && indent(safeOutput(run.error)));
}

function renderOutcomes({ outcomes, finished_at, status }: RunView, style: Style): string | false {
  const rows = outcomes.map(({ text, met, reason }) => {
    const mark = style.mark(met === null ? 'skipped' : met ? 'succeeded' : 'failed');
    return `${mark} ${oneLine(text)}${met ? '' : style.dim(`  (${oneLine(reason ?? 'does not apply')})`)}`;
  });
  return finished_at !== null && status !== 'blocked' && rows.length > 0 && section('Outcomes', lines(...rows), style);
}

export function renderNext(run: RunView, session: Session, now: number): string {
  const blockingKinds = session.features.map(({ blockingDecision }) => blockingDecision);
  const open = run.decisions.filter(
    ({ status, path, kind }) => status === 'open' && (path !== null || blockingKinds.includes(kind)),
  );
  const failures = run.status === 'failed' ? run.steps.filter(({ status }) => status === 'failed') : [];
  const cause = failures.findLast(({ id, attempts }) => attempts > 0 && run.error?.startsWith(`Step "${id}"`));
  const failedItems = run.loops.flatMap(({ path, items }) =>
    items.filter(({ status }) => status === 'failed').map(({ index }) => `${path}[${index}]/`),
  );
  const ofItem = failures.findLast(
    ({ path, attempts }) => attempts > 0 && failedItems[0] && path.startsWith(failedItems[0]),
  );
  const rows = open
    .slice(0, LISTED_QUESTIONS)
    .flatMap(({ id, step, item, options, signed, progress, deadline, default: fallback }) => [
      [
        step
          ? `Read "${step}"${item && open.length > 1 ? ` for ${truncateMiddle(oneLine(item), 30)}` : ''}`
          : 'Read why',
        session.command('show', id),
      ],
      signed
        ? ['Then sign', 'with a passkey, at the link that "show" prints']
        : ['Then answer', session.answerCommand(id, options)],
      ...(progress ? [['Approvals', oneLine(progress)]] : []),
      ...(deadline ? [['Or wait', `the timer chooses "${fallback}" ${relativeTime(deadline, now)}`]] : []),
      ...(fallback && !deadline ? [['Its timer', 'starts when its notice is taken, or you are shown it']] : []),
    ]);
  if (open.length > LISTED_QUESTIONS)
    rows.push([`See all ${count(open.length, 'question')}`, session.command('inbox')]);
  for (const { path, status } of run.turns)
    rows.push([
      `"${shortPath(path)}"`,
      status === 'taken'
        ? 'your agent is at work'
        : `ask your agent to take its turn, through ${session.command('mcp')}`,
    ]);
  const waitsOnlyForTime =
    rows.length === 0 && !run.waits.some(({ signal }) => signal) && run.locks.every(({ status }) => status === 'held');
  rows.push(...waitingRows(run, session));
  if (run.stalled || (run.status === 'waiting' && waitsOnlyForTime))
    rows.push(['Continue', session.command('resume', run.id)]);
  if (cause) rows.push(['See why', session.command('logs', run.id, cause.id)]);
  else if (ofItem) rows.push(['See why', session.command('logs', run.id, shortPath(ofItem.path))]);
  if (failures.length > 0 && !run.parent) rows.push(['Try again', session.command('retry', run.id)]);
  return labelled(rows, session.style);
}
