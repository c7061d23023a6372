import { UNIT_MS } from '../../../../core/time/duration.ts';
import { median } from '../../model/arithmetic.ts';

/** No schedule runs more often than once a minute, so runs this close together follow no calendar. */
export const BACK_TO_BACK_MS = 50_000;

/** How many earlier runs each kind of check needs. `docs/reference/pulse.md` states them. */
export const RUNS_NEEDED = { collapse: 2, format: 5, level: 10, records: 20 } as const;

/**
 * A source that has always had at least `rows` rows has collapsed if it falls to one in `factor` of its fewest. A
 * smaller source may fall that far by chance.
 */
const COLLAPSE = { rows: 40, factor: 20 };

/** How long a source has been watched. Runs with unchanged content count too. */
export interface Experience {
  /** Counted up to `RUNS_NEEDED.level`. */
  runs: number;
  firstAt: number;
  /** The time between each of the latest runs. */
  gaps: number[];
  lastAt: number;
}

/** What is still missing before every check is in force. */
export interface Learning {
  runs: number;
  runsNeeded: number;
  /** When the history will cover a week. */
  until: number;
}

export function withAnotherRun(known: Experience | undefined, at: number): Experience {
  if (!known) return { runs: 1, firstAt: at, lastAt: at, gaps: [] };
  const gaps = [...known.gaps, at - known.lastAt].slice(-RUNS_NEEDED.level);
  return { runs: Math.min(known.runs + 1, RUNS_NEEDED.level), firstAt: known.firstAt, lastAt: at, gaps };
}

/** Until a job has seen each day of the week, its first quiet night or weekend would look like a fault. */
export function hasSeenCalendar({ firstAt, lastAt, gaps }: Experience): boolean {
  return lastAt - firstAt >= UNIT_MS.w || median(gaps) < BACK_TO_BACK_MS;
}

/** A collapse is so plain that it is reported while everything else is still being learnt. */
export function hasCollapsed(rows: number, past: number[], { runs }: Experience): boolean {
  const fewest = Math.min(...past);
  return runs >= RUNS_NEEDED.collapse && fewest >= COLLAPSE.rows && rows <= fewest / COLLAPSE.factor;
}

export function learningOf(experience: Experience): Learning | undefined {
  const { runs, firstAt } = experience;
  const isDone = runs >= RUNS_NEEDED.level && hasSeenCalendar(experience);
  return isDone ? undefined : { runs, runsNeeded: RUNS_NEEDED.level, until: firstAt + UNIT_MS.w };
}
