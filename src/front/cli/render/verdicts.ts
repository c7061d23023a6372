import { count } from '../../../core/text/words.ts';
import type { PulseStatus, Verdict } from '../../../features/pulse/views/pulse-status.ts';
import type { Style } from './style.ts';

export const VERDICT_HEADINGS = ['RUNS CORRECTLY', 'MEETS GOAL'];

export function verdictCells({ runs_correctly, meets_goal }: PulseStatus, style: Style): string[] {
  const colours = { yes: style.green, no: style.red, doubtful: style.yellow, unknown: style.dim };
  return [runs_correctly, meets_goal].map(({ answer }: Verdict) => colours[answer](answer));
}

export function pulseNotes({ open_findings, high_findings, reviews }: PulseStatus, style: Style): string[] {
  const paint = high_findings > 0 ? style.red : style.yellow;
  return [
    ...(open_findings > 0 ? [paint(count(open_findings, 'finding'))] : []),
    ...reviews.flatMap(({ module, overdue, error }) =>
      overdue || error ? style.yellow(`${module} ${overdue ? 'is overdue' : 'failed'}`) : [],
    ),
  ];
}
