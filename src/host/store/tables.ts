import type { Kysely } from 'kysely';
import type { Decision } from '../../core/decisions/decision.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { AccessTables } from './records/access.ts';
import type { KeyedRequest } from './records/keyed-requests.ts';
import type { LockRow } from './records/locks.ts';
import type { MemoryRow } from './records/memory.ts';
import type { StagingTables } from './records/promotions.ts';
import type { RunTextRow } from './records/run-text.ts';
import type { Ticket } from './records/tickets.ts';
import type { TurnUsageRow } from './records/turn-usage.ts';
import type { WaitTables } from './records/waits.ts';
import type { WorkerRow } from './records/workers.ts';

/**
 * `streams` and `events` are the journal. Most other tables are projections of it, written in the same transaction and
 * checked by `audit`. The rest have work to do (`due`), locks that end with their owner (`tickets`, `folder_locks`,
 * `workers`), what agents have written that nobody has approved (`agent_writes`), replies to repeat (`keyed_requests`)
 * and a secret (`link_key`).
 * A feature adds its own tables here, with `declare module`.
 */
export interface Tables extends AccessTables, StagingTables, WaitTables {
  migrations: { version: number; name: string };
  streams: { id: string; seq: number; hash: string };
  events: { stream: string; seq: number; hash: string; body: string };
  runs: RunSummary;
  run_text: RunTextRow;
  turn_usage: TurnUsageRow;
  keyed_requests: KeyedRequest;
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
  workers: WorkerRow;
  memory: MemoryRow;
  tickets: Ticket;
  locks: LockRow;
  agent_writes: { id: string; scope: string; record: string };
  due: Due;
}

/** What can fall due: a gate's default or reminder, a parked run, or an accepted request. A feature may add its own kind. */
export interface DueKinds {
  deadline: true;
  reminder: true;
  wake: true;
  request: true;
}

/** Something that the engine must do at a time. */
export interface Due {
  kind: keyof DueKinds;
  subject: string;
  at: number;
}

export type Database = Kysely<Tables>;
