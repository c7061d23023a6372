import type { Kysely } from 'kysely';
import type { Decision } from '../../core/decisions/decision.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import type { OutboxTables } from '../../features/notify/store.ts';
import type { BaselineRow } from '../../features/pulse/store/baselines.ts';
import type { FindingRow } from '../../features/pulse/store/findings.ts';
import type { RepairTables } from '../../features/pulse/store/repairs.ts';
import type { ReviewerRow } from '../../features/pulse/store/reviewers.ts';
import type { ScheduleTables } from '../../features/triggers/store.ts';
import type { UpgradeTables } from '../../features/upgrades/store.ts';
import type { AccessTables } from './records/access.ts';
import type { MemoryRow } from './records/memory.ts';
import type { StagingTables } from './records/promotions.ts';
import type { Ticket } from './records/tickets.ts';

/**
 * `streams` and `events` are the journal. Most other tables are projections of it, written in the same transaction and
 * checked by `audit`. The rest hold work to do (`due`, the outbox), holds that end with their owner (`tickets`,
 * `folder_locks`, `workers`), what Pulse has learnt (`baselines`), what agents have written that nobody has approved
 * (`agent_writes`) and a secret (`link_key`).
 */
export interface Tables extends AccessTables, StagingTables, UpgradeTables, RepairTables, ScheduleTables, OutboxTables {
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
  findings: FindingRow;
  baselines: BaselineRow;
  reviewers: ReviewerRow;
  memory: MemoryRow;
  tickets: Ticket;
  agent_writes: { id: string; scope: string; record: string };
  due: Due;
}

/** Something that the engine must do at a time: default a gate, wake a run, review one, or carry out a request. */
export interface Due {
  kind: 'deadline' | 'wake' | 'review' | 'request';
  subject: string;
  at: number;
}

export type Database = Kysely<Tables>;
