import { countSuperseded, underPresentNames } from '../../core/journal/rename.ts';
import { projectNotices } from '../../features/notify/raising/from-events.ts';
import { FINDINGS } from '../../features/pulse/store/findings.ts';
import { REPAIRS } from '../../features/pulse/store/repairs.ts';
import { REVIEWERS } from '../../features/pulse/store/reviewers.ts';
import { SCHEDULES } from '../../features/triggers/store.ts';
import { UPGRADES } from '../../features/upgrades/store.ts';
import { mismatches, type Projection, type StreamEvents } from './projection.ts';
import { ACCESS } from './records/access.ts';
import { DECISIONS } from './records/decisions.ts';
import { MEMORY } from './records/memory.ts';
import { PROMOTIONS } from './records/promotions.ts';
import { RUNS } from './records/runs.ts';
import type { Database } from './tables.ts';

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

export async function projectionFaults(db: Database, { stream, events }: StreamEvents): Promise<string[]> {
  const before = countSuperseded(events);
  const whole = { stream, events: underPresentNames(events.slice(before)), before };
  const faults: string[] = [];
  for (const { compare } of PROJECTIONS) faults.push(...mismatches((await compare?.(db, whole)) ?? {}));
  return faults;
}
