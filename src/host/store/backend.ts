import type { Clock } from '../../core/time/clock.ts';
import type { Database } from './tables.ts';

export type Row = Record<string, string | number | null>;

/** Some rows of one table. A whole store is a sequence of these, which reads the same from either database. */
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
  /** Says that a run needs driving, if the transaction commits. */
  wake(run: string, tx: Database): Promise<void>;
  /** Has a run looked at in a moment. However often this is asked, one such look is pending. */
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
  /** Its own settings, by name. */
  settings(...names: string[]): Promise<Record<string, string>>;
  /** How many other owners are alive, and how many of those have left no trace in this machine's project folder. */
  otherOwners(): Promise<{ alive: number; unseen: number }>;
}

/** All that differs between SQLite and Postgres. The store above it is one implementation. */
export interface Backend {
  readonly db: Database;
  readonly owners: Owners;
  readonly clock: Clock;
  readonly queue?: Queue;
  readonly server?: DatabaseServer;
  /** Whether a run can be taken from an owner that is frozen, and may yet wake. */
  readonly evictsFrozenOwners: boolean;
  /** Holds a name until the transaction ends. */
  lock(tx: Database, name: string): Promise<void>;
  hasTable(name: string): Promise<boolean>;
  /** Whether a transaction that failed so may simply be tried again. */
  isTransient(error: unknown): boolean;
  /** The rows of some tables as they stood at one moment, while other processes go on writing. */
  snapshot(tables: string[]): AsyncIterable<RowBatch>;
  /** What the database finds wrong with its own files. */
  faults(): Promise<string[]>;
  close(): Promise<void>;
}
