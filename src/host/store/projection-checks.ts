import type { Recorded } from '../../core/journal/events.ts';
import { decisionFaults } from './decisions.ts';
import { scheduleFaults } from './schedules.ts';
import type { Database } from './tables.ts';

/** Says where a table's rows differ from the whole of one stream's events. */
type ProjectionCheck = (db: Database, stream: string, events: Recorded[]) => Promise<string[]>;

/** What `audit` holds each stream's projections to. */
export const PROJECTION_CHECKS: ProjectionCheck[] = [decisionFaults, scheduleFaults];
