import type { Recorded } from '../../../core/journal/events.ts';
import { runOf } from '../../../core/journal/streams.ts';
import type { SignalReceived, WaitStarted } from '../../../core/waiting/events.ts';
import { visitId } from '../../../core/waiting/lock-queue.ts';
import type { KeptSignal, OpenWait } from '../../../core/waiting/signal-matching.ts';
import type { Projection } from '../projection.ts';
import type { Database } from '../tables.ts';

export interface WaitTables {
  /** The `wait` steps that are waiting. `seq` is the place of `wait.started` in its stream, and `record` is JSON. */
  waits: { run: string; path: string; seq: number; key: string | null; record: string };
  /** Every signal that a run has received. `takenBy` is the `visitId` of the wait that it ended. */
  signals: KeptSignal & { id: string; seq: number; digest: string; takenBy: string | null };
}

export type StoredWait = OpenWait & Pick<WaitStarted, 'signal' | 'isTimeout'>;

export const WAITS: Projection = {
  async apply(db, { stream, events, before }) {
    const run = runOf(stream);
    if (run === undefined) return;
    for (const [index, event] of events.entries()) {
      const seq = before + index + 1;
      if (event.type === 'wait.started')
        await db
          .insertInto('waits')
          .values(waitRow(run, seq, event))
          .execute();
      if (event.type === 'wait.ended' || event.type === 'signal.delivered')
        await db.deleteFrom('waits').where('run', '=', run).where('path', '=', event.path).execute();
      if (event.type === 'signal.received')
        await db
          .insertInto('signals')
          .values(signalRow(run, seq, event))
          .execute();
      if (event.type === 'signal.delivered') {
        const takenBy = visitId({ run, path: event.path });
        await db.updateTable('signals').set({ takenBy }).where('id', '=', event.signal).execute();
      }
    }
  },

  async compare(db, { stream, events, before }) {
    const run = runOf(stream);
    if (run === undefined) return {};
    const waits = new Map<string, WaitTables['waits']>();
    const signals: WaitTables['signals'][] = [];
    for (const [index, event] of events.entries()) {
      if (event.type === 'wait.started') waits.set(event.path, waitRow(run, before + index + 1, event));
      if (event.type === 'wait.ended' || event.type === 'signal.delivered') waits.delete(event.path);
      if (event.type === 'signal.received') signals.push(signalRow(run, before + index + 1, event));
    }
    const received = await db.selectFrom('signals').selectAll().where('run', '=', run).execute();
    return {
      waits: [await db.selectFrom('waits').selectAll().where('run', '=', run).execute(), [...waits.values()]],
      // `takenBy` is left out, because it may come from the stream of a child run.
      signals: [received.map((row) => ({ ...row, takenBy: null })), signals],
    };
  },
};

function waitRow(run: string, seq: number, event: Recorded<WaitStarted>): WaitTables['waits'] {
  const { path, signal, until, isTimeout, isFixed, boot, at } = event;
  const record = JSON.stringify({ signal, until, isTimeout, isFixed, boot, at });
  return { run, path, seq, key: signal?.key ?? null, record };
}

function signalRow(run: string, seq: number, event: Recorded<SignalReceived>): WaitTables['signals'] {
  const { signal: id, key, digest, item, at } = event;
  return { id, run, seq, key, digest, item, at, takenBy: null };
}

/** The waits of a top-level run and its descendants, oldest first. */
export async function openWaits(db: Database, root: string): Promise<StoredWait[]> {
  const rows = await db.selectFrom('waits').selectAll().where('run', 'in', familyOf(db, root)).orderBy('seq').execute();
  return rows.map(waitOf).sort((a, b) => a.at - b.at);
}

/** The waits of the runs that are parked until a time. */
export async function parkedWaits(db: Database): Promise<StoredWait[]> {
  const parked = db.selectFrom('due').select('subject').where('kind', '=', 'wake');
  return (await db.selectFrom('waits').selectAll().where('run', 'in', parked).execute()).map(waitOf);
}

function waitOf({ run, path, key, record }: WaitTables['waits']): StoredWait {
  return { run, path, key, ...JSON.parse(record) };
}

/** The signals that a top-level run and its descendants have received, and that no wait has taken. Oldest first. */
export function keptSignals(db: Database, root: string): Promise<WaitTables['signals'][]> {
  const kept = db.selectFrom('signals').selectAll().where('run', 'in', familyOf(db, root)).where('takenBy', 'is', null);
  return kept.orderBy('run').orderBy('seq').execute();
}

export async function hasSignal(db: Database, run: string, key: string, digest: string): Promise<boolean> {
  const same = db.selectFrom('signals').select('id').where('run', '=', run).where('key', '=', key);
  return (await same.where('digest', '=', digest).limit(1).executeTakeFirst()) !== undefined;
}

function familyOf(db: Database, root: string) {
  return db.selectFrom('runs').select('id').where('root', '=', root);
}
