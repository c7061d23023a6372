import { countSuperseded, underPresentNames } from '../../core/journal/rename.ts';
import { ACCESS } from './access.ts';
import { DECISIONS } from './decisions.ts';
import { FINDINGS } from './findings.ts';
import { MEMORY } from './memory.ts';
import { projectNotices } from './notices.ts';
import { mismatches, type Projection, type Stretch } from './projection.ts';
import { PROMOTIONS } from './promotions.ts';
import { REPAIRS } from './repairs.ts';
import { REVIEWERS } from './reviewers.ts';
import { RUNS } from './runs.ts';
import { SCHEDULES } from './schedules.ts';
import type { Database } from './tables.ts';
import { UPGRADES } from './upgrades.ts';

/** In order: a notice is worded from the rows of its run and its slot. */
export const PROJECTIONS: Projection[] = [
  RUNS,
  SCHEDULES,
  { apply: (db, { stream, events }) => projectNotices(db, stream, events) },
  DECISIONS,
  ACCESS,
  MEMORY,
  FINDINGS,
  REVIEWERS,
  PROMOTIONS,
  UPGRADES,
  REPAIRS,
];

export async function projectionFaults(db: Database, { stream, events }: Stretch): Promise<string[]> {
  const before = countSuperseded(events);
  const whole = { stream, events: underPresentNames(events.slice(before)), before };
  const faults: string[] = [];
  for (const { compare } of PROJECTIONS) faults.push(...mismatches((await compare?.(db, whole)) ?? {}));
  return faults;
}
