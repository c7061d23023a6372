import type { Change, ComparedRun, Measures, RunDiff, StepDiff } from '../../../app/diff/views.ts';
import { count } from '../../../core/text/words.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import type { Style } from './style.ts';
import { indent, lines, oneLine, paragraphs, safe, table } from './text.ts';

const MARKS = { same: '=', changed: '~', added: '+', removed: '-' };

export function renderDiff({ before, after, same, changes, steps, left_out }: RunDiff, style: Style): string {
  const heading = (label: string, run: ComparedRun): string[] => [
    style.dim(label),
    run.id,
    oneLine(run.workflow),
    run.status,
    run.created_at,
    measured([run]),
  ];
  return paragraphs(
    table([heading('Before', before), heading('After', after)]),
    same && 'Nothing differs but duration and cost.',
    lines(...changes.map((change) => renderChange(change, style))),
    lines(...steps.map((step) => renderStep(step, style))),
    left_out > 0 && style.dim(`${count(left_out, 'more step')} not listed.`),
  );
}

function renderStep({ path, item, change, before, after, changes }: StepDiff, style: Style): string {
  const only = before && after ? undefined : (before ?? after);
  const words = [
    `${MARKS[change]} ${oneLine(path)}`,
    item && oneLine(item),
    only && `only in the run ${after ? 'after' : 'before'}, ${only.status}`,
    measured([before, after].filter((visit) => visit !== null)),
  ];
  const paint = { same: style.dim, changed: style.bold, added: style.green, removed: style.red }[change];
  return lines(
    paint(words.filter(Boolean).join('  ')),
    ...changes.map((each) => indent(renderChange(each, style), '    ')),
  );
}

function renderChange({ aspect, name, before, after, diff, note }: Change, style: Style): string {
  const values = `: ${oneLine(before ?? '(none)')} → ${oneLine(after ?? '(none)')}`;
  const presence = before === null ? ' (new)' : after === null ? ' (gone)' : '';
  const paints: Record<string, Style['red']> = { '+': style.green, '-': style.red, '@': style.dim };
  const body = diff?.split('\n').slice(0, -1) ?? [];
  return lines(
    `${style.cyan(aspect)} ${oneLine(name)}${diff ? presence : values}`,
    ...body.map((line) => `  ${(paints[line.charAt(0)] ?? String)(safe(line))}`),
    note && `  ${style.dim(note)}`,
  );
}

/** Such as `1s → 4s, $0.0100 → $0.0300`. A measure that no side has is left out. */
function measured(sides: Measures[]): string {
  const across = (values: (number | null)[], format: (value: number) => string): string | false =>
    values.some((value) => value !== null) && values.map((value) => (value === null ? '–' : format(value))).join(' → ');
  const parts = [
    across(
      sides.map((side) => side.duration_ms),
      formatDuration,
    ),
    across(
      sides.map((side) => side.cost_usd),
      (usd) => `$${usd.toFixed(4)}`,
    ),
    across(
      sides.map((side) => side.tokens),
      (tokens) => count(tokens, 'token'),
    ),
  ];
  return parts.filter(Boolean).join(', ');
}
