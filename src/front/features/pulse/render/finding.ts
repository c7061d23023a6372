import { describeActor } from '../../../../core/access/actor.ts';
import { shortPath } from '../../../../core/runs/paths.ts';
import { count, truncate } from '../../../../core/text/words.ts';
import { relativeTime } from '../../../../core/time/duration.ts';
import { isUnresolved } from '../../../../features/pulse/feature.ts';
import type { Citation, Examples, FindingView } from '../../../../features/pulse/index.ts';
import type { Style } from '../../../cli/render/style.ts';
import { indent, labelled, lines, oneLine, paragraphs, table } from '../../../cli/render/text.ts';
import type { Session } from '../../../cli/session.ts';
import { severityOf } from './run-section.ts';

export function renderFindings(findings: FindingView[], style: Style): string {
  const rows = findings.map((finding) => [
    style.bold(finding.id),
    oneLine([finding.workflow, finding.step].filter(Boolean).join(' › ')),
    finding.rule,
    severityOf(finding, style),
    finding.status,
    String(finding.count),
    truncate(oneLine(finding.message), 90),
  ]);
  return table([['FINDING', 'WHERE', 'RULE', 'SEVERITY', 'STATUS', 'RUNS', 'WHAT'].map(style.dim), ...rows]);
}

/** A finding in full: what changed, since when, what it was before, and what to do. */
export function renderFinding(
  finding: FindingView & { reopened?: string | null },
  session: Session,
  now: number,
  { withAdvice = true } = {},
): string {
  const { style } = session;
  const { id, workflow, step, module, rule, first_run, last_run, moved_by, note, judgement } = finding;
  const where = [workflow, step && `step ${step}`, module].filter(Boolean).join(' · ');
  const moved = `${finding.status}, by ${describeActor(moved_by)}, ${relativeTime(finding.moved_at, now)}`;
  const facts = [
    ['before', finding.before],
    ['after', finding.after],
    ['since', `${first_run ? `${first_run}, ` : ''}${relativeTime(finding.opened_at, now)}`],
    ['seen in', finding.count > 1 && `${count(finding.count, 'run')}${last_run ? `, last in ${last_run}` : ''}`],
    ['status', [moved, finding.reopened ?? note].filter(Boolean).join(': ')],
    ['reviewer', judgement && `${judgement.verdict} it: ${judgement.reason}`],
  ];
  const next = [
    ['I know of it', session.command('ack', id)],
    ...(step && finding.status !== 'awaiting_run' ? [['Have an agent mend it', session.command('repair', id)]] : []),
    ['It is no fault', session.command('dismiss', id)],
  ];
  return paragraphs(
    `${style.bold(id)}  ${severityOf(finding, style)}  ${style.bold(rule)}  ${style.dim(oneLine(where))}`,
    lines(
      oneLine(finding.message),
      labelled(
        facts.flatMap(([label, value]) => (label && value ? [[label, oneLine(value)]] : [])),
        style,
      ),
    ),
    finding.examples && lines(style.bold('Example rows'), indent(exampleTable(finding.examples, style))),
    finding.evidence.length > 0 &&
      lines(style.bold('Evidence'), indent(table(finding.evidence.map((cited) => citationRow(cited, style))))),
    withAdvice &&
      isUnresolved(finding) &&
      lines(oneLine(finding.advice), labelled(finding.status === 'open' ? next : next.slice(1), style)),
  );
}

function citationRow({ run, path, file, text }: Citation, style: Style): string[] {
  return [style.dim(oneLine([run, path && shortPath(path), file].filter(Boolean).join(' '))), oneLine(text)];
}

function exampleTable({ columns, rows, marked }: Examples, style: Style): string {
  // Quotes make a blank cell, or the spaces around a value, visible.
  const shown = (cell: string): string =>
    cell === '' || cell !== cell.trim() ? `"${oneLine(`|${cell}|`).slice(1, -1)}"` : oneLine(cell);
  const cells = (row: string[]): string[] =>
    row.map((cell, place) => (marked.includes(columns[place] ?? '') ? style.yellow(shown(cell)) : shown(cell)));
  return table([columns.map((name) => style.dim(oneLine(name))), ...rows.map(cells)]);
}
