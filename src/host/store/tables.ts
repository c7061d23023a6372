import type { Kysely } from 'kysely';
import type { Decision } from '../../core/journal/decision.ts';
import type { RunSummary } from '../../core/journal/run-summary.ts';
import type { OutboxTables } from './outbox.ts';
import type { ScheduleTables } from './schedules.ts';

/** `streams` and `events` are the journal. Every other table is a projection, written in the same transaction. */
export interface Tables extends OutboxTables, ScheduleTables {
  migrations: { version: number; name: string };
  streams: { id: string; seq: number; hash: string };
  events: { stream: string; seq: number; hash: string; body: string };
  runs: RunSummary;
  decisions: {
    id: string;
    stream: string;
    workflow: string;
    run: string | null;
    status: Decision['status'];
    openedAt: number;
    /** The whole decision, as JSON. */
    record: string;
  };
  due: Due;
}

/** Something to do at a time. `tick` defaults gates and wakes runs; each other kind is drained by its feature. */
export interface Due {
  kind: 'deadline' | 'wake' | 'slot' | 'notices' | 'erase';
  subject: string;
  at: number;
}

export type Database = Kysely<Tables>;
