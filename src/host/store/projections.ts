import { countSuperseded, withCurrentNames } from '../../core/journal/rename.ts';
import { mismatches, type Projection, type StreamEvents } from './projection.ts';
import { ACCESS } from './records/access.ts';
import { DECISIONS } from './records/decisions.ts';
import { LOCKS } from './records/locks.ts';
import { MEMORY } from './records/memory.ts';
import { PROMOTIONS } from './records/promotions.ts';
import { RUN_TEXT } from './records/run-text.ts';
import { RUNS } from './records/runs.ts';
import { TURN_USAGE } from './records/turn-usage.ts';
import { WAITS } from './records/waits.ts';
import type { Database } from './tables.ts';

/** These are applied before those of features, which may therefore read the rows that these write. */
export const OWN_PROJECTIONS: Projection[] = [
  RUNS,
  DECISIONS,
  ACCESS,
  MEMORY,
  PROMOTIONS,
  LOCKS,
  WAITS,
  RUN_TEXT,
  TURN_USAGE,
];

export async function projectionFaults(
  db: Database,
  projections: Projection[],
  { stream, events }: StreamEvents,
): Promise<string[]> {
  const before = countSuperseded(events);
  const whole = { stream, events: withCurrentNames(events.slice(before)), before };
  const faults: string[] = [];
  for (const { compare } of projections) faults.push(...mismatches((await compare?.(db, whole)) ?? {}));
  return faults;
}
