import { formatMoment } from '../../../lib/format.ts';

export interface Point {
  run: string;
  at: string;
  value: number | null;
  /** Drawn as a cross: the run failed, or the value had drifted. */
  problem?: string | false;
  /** The steps whose code was new in this run. */
  codeChanged?: string[];
  /** The rules of the findings that this run opened. */
  findings?: string[];
}

export interface Series {
  /** One for each run, oldest first. */
  points: Point[];
  format(value: number): string;
  /** A horizontal line to draw across the chart, such as a target. */
  referenceLine?: { label: string; value: number } | undefined;
}

export function remarksOn({ problem, codeChanged = [], findings = [] }: Point): string[] {
  return [
    problem || '',
    codeChanged.length > 0 ? `code changed in ${codeChanged.join(', ')}` : '',
    findings.length > 0 ? `opened ${findings.join(', ')}` : '',
  ].filter(Boolean);
}

export function describePoint(point: Point): string {
  return [formatMoment(point.at), ...remarksOn(point)].join(' · ');
}
