import type { Actor } from '../../core/access/actor.ts';
import type { Recorded } from '../../core/journal/events.ts';
import type { Json } from '../../core/json/json.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { isoTime, readClock } from '../../core/time/clock.ts';
import { deadlineOf } from '../../core/waiting/deadline.ts';
import { lockQueue, type QueuedLock } from '../../host/store/records/locks.ts';
import { keptSignals, openWaits } from '../../host/store/records/waits.ts';
import type { App } from '../app.ts';

/** A step that holds a lock, or waits for one. */
export interface LockUser {
  run: string;
  workflow: string;
  path: string;
  since: string;
}

export interface LockView {
  name: string;
  /** Null for the moment between one holder and the next. */
  holder: LockUser | null;
  /** In the order in which they will get it. */
  waiting: LockUser[];
}

/** One step's request for a lock. */
export interface LockRequestView extends LockUser {
  name: string;
  status: 'held' | 'waiting';
  holder: LockUser | null;
  /** How many other waiting steps will get the lock first. */
  ahead: number;
}

export interface WaitView {
  run: string;
  path: string;
  signal: string | null;
  since: string;
  /** When it is over, or times out if it waits for a signal. */
  until: string | null;
}

export interface SignalView {
  name: string;
  /** `kept` until a wait takes it. */
  status: 'kept' | 'taken';
  data: Json;
  sent_at: string;
  sent_by: Actor;
}

export interface WaitingViews {
  /** The locks that it and its children hold or wait for. */
  locks: LockRequestView[];
  /** Its `wait` steps that are waiting, and its children's. */
  waits: WaitView[];
  /** The signals that were sent to it. */
  signals: SignalView[];
}

/** Every lock that is held or waited for. */
export async function lockViews({ store }: App): Promise<LockView[]> {
  const locks = new Map<string, LockView>();
  for (const request of await lockQueue(store.db)) {
    const lock = locks.get(request.key) ?? { name: request.name, holder: null, waiting: [] };
    locks.set(request.key, lock);
    if (request.grantedAt === null) lock.waiting.push(userOf(request));
    else lock.holder = userOf(request);
  }
  return [...locks.values()];
}

/** The requests of the steps of some runs. */
async function lockRequestViews(app: App, runs: ReadonlySet<string>): Promise<LockRequestView[]> {
  return (await lockViews(app))
    .flatMap(({ name, holder, waiting }) => [
      ...(holder ? [{ ...holder, name, status: 'held', holder, ahead: 0 } as const] : []),
      ...waiting.map((user, ahead) => ({ ...user, name, status: 'waiting', holder, ahead }) as const),
    ])
    .filter(({ run }) => runs.has(run));
}

/** `runs` has the ids of the run and its descendants. */
export async function waitingViews(
  app: App,
  { root }: RunSummary,
  events: Recorded[],
  runs: ReadonlySet<string>,
): Promise<WaitingViews> {
  if (runs.size === 1 && !events.some(({ type }) => /^(lock|wait|signal)\./.test(type)))
    return { locks: [], waits: [], signals: [] };
  const reading = readClock(app.clock);
  const waits = (await openWaits(app.store.db, root)).filter(({ run }) => runs.has(run));
  const kept = new Set((await keptSignals(app.store.db, root)).map(({ id }) => id));
  return {
    locks: await lockRequestViews(app, runs),
    waits: waits.map((wait) => ({
      run: wait.run,
      path: wait.path,
      signal: wait.signal?.name ?? null,
      since: isoTime(wait.at),
      until: wait.until === null ? null : isoTime(deadlineOf(wait, reading)),
    })),
    signals: events
      .filter((event) => event.type === 'signal.received')
      .map(({ signal, name, data, at, actor }) => ({
        name,
        status: kept.has(signal) ? 'kept' : 'taken',
        data,
        sent_at: isoTime(at),
        sent_by: actor,
      })),
  };
}

function userOf({ run, workflow, path, requestedAt, grantedAt }: QueuedLock): LockUser {
  return { run, workflow, path, since: isoTime(grantedAt ?? requestedAt) };
}
