import type { StepView } from '../../../api/types.ts';

/** Whether all of a step's time counts as work. For the other kinds, only the time of their attempts does. */
const WORKS_THROUGHOUT: Record<StepView['kind'], boolean> = {
  run: false,
  agent: false,
  checkout: false,
  checkpoint: false,
  group: false,
  workflow: true,
  wait: false,
  set: false,
  goto: false,
  stop: false,
};

/** The longest that one wait is drawn, as a fraction of the run's total working time. */
const WAIT_SHARE = 0.2;

export interface Span {
  started_at: string;
  finished_at: string | null;
}

/** Maps a span to its start and end on the timeline, each between 0 and 1. */
export type TimeScale = (span: Span) => [start: number, end: number];

/** Work is drawn to scale. Waits are shortened, or an overnight wait would make every step too thin to see. */
export function timeScale(steps: StepView[], now: number): TimeScale {
  const ends = ({ started_at, finished_at }: Span): [number, number] => {
    const start = Date.parse(started_at);
    return [start, Math.max(start, finished_at ? Date.parse(finished_at) : now)];
  };
  const changes = new Map<number, number>();
  const mark = (span: Span, weight: number): void => {
    const [start, end] = ends(span);
    changes.set(start, (changes.get(start) ?? 0) + weight);
    changes.set(end, (changes.get(end) ?? 0) - weight);
  };
  for (const step of steps) {
    mark(step, WORKS_THROUGHOUT[step.kind] ? 1 : 0);
    for (const attempt of step.history) mark(attempt, 1);
  }

  let running = 0;
  const gaps = [...changes]
    .sort(([a], [b]) => a - b)
    .map(([time, change], index, all) => {
      const isWork = running > 0;
      running += change;
      return { time, isWork, ms: time - (all[index - 1]?.[0] ?? time) };
    });
  const workMs = gaps.reduce((sum, { isWork, ms }) => sum + (isWork ? ms : 0), 0);
  const places = new Map<number, number>();
  let length = 0;
  for (const { time, isWork, ms } of gaps) {
    length += isWork ? ms : Math.min(ms, workMs * WAIT_SHARE || 1);
    places.set(time, length);
  }
  return (span) => ends(span).map((time) => (places.get(time) ?? 0) / (length || 1)) as [number, number];
}
