import type { Clock } from '../../core/time/clock.ts';
import type { Database } from './tables.ts';

export type Row = Record<string, string | number | null>;

/** Some rows of one table. A dump is a sequence of these, in the same format for SQLite and Postgres. */
export interface RowBatch {
  table: string;
  rows: Row[];
}

export const ROWS_PER_BATCH = 200;

/** Tells which processes are alive. Each holds a lock that is freed when it dies; a process id would prove nothing. */
export interface Owners {
  /** This process's name as an owner. The first call takes its lock. */
  self(): Promise<string>;
  isAlive(owner: string | null): Promise<boolean>;
}

/** Hands runs out to the workers of several machines. */
export interface Queue {
  /** Queues a run for a worker, if the transaction commits. */
  wake(run: string, tx: Database): Promise<void>;
  /** Queues a run for a worker after a short delay. Repeated calls leave only one job pending. */
  remind(run: string): Promise<void>;
  /** Starts taking up to `limit` runs at a time. It is done when the signal has aborted and its handlers have returned. */
  work(options: WorkOptions, handle: (run: string) => Promise<void>): Promise<{ done: Promise<void> }>;
}

export interface WorkOptions {
  limit: number;
  signal: AbortSignal;
  onError(error: unknown): void;
}

/** A database that several machines use. */
export interface DatabaseServer {
  /** Where it is, with no password. */
  readonly label: string;
  /** Reads the server's configuration settings, by name. */
  settings(...names: string[]): Promise<Record<string, string>>;
  /** How many other owners are alive, and how many of those have no file in this machine's project folder. */
  otherOwners(): Promise<{ alive: number; unseen: number }>;
}

/** All that differs between SQLite and Postgres. The store above it is one implementation. */
export interface Backend {
  readonly db: Database;
  readonly owners: Owners;
  readonly clock: Clock;
  readonly queue?: Queue;
  readonly server?: DatabaseServer;
  /** Whether a run can be taken over from an owner that is frozen, and so might still resume. */
  readonly evictsFrozenOwners: boolean;
  /** Takes a named lock until the transaction ends. */
  lock(tx: Database, name: string): Promise<void>;
  hasTable(name: string): Promise<boolean>;
  /** Whether a transaction that failed with this error can be retried. */
  isTransient(error: unknown): boolean;
  /** A consistent snapshot of some tables' rows, taken while other processes keep writing. */
  snapshot(tables: string[]): AsyncIterable<RowBatch>;
  /** The problems that the database's own integrity check finds. */
  faults(): Promise<string[]>;
  close(): Promise<void>;
}
