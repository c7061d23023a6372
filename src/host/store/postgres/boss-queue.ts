import { once } from 'node:events';
import { CompiledQuery } from 'kysely';
import type Pg from 'pg';
import type { Clock, ConstructorOptions, Job, PgBoss, SendOptions } from 'pg-boss';
import { codeOf, messageOf } from '../../../core/errors.ts';
import { newId } from '../../ids.ts';
import type { Queue, WorkOptions } from '../backend.ts';
import type { Database } from '../tables.ts';
import type { Address, Route } from './address.ts';
import type { Libraries } from './libraries.ts';
import type { OwnerLocks } from './owner-locks.ts';
import { SESSION_SETTINGS } from './session-settings.ts';

const QUEUE = 'runs';
const DAY_SECONDS = 86_400;

/** A job lasts for as long as a worker executes its run. Only a missed heartbeat should hand it to another worker. */
const JOBS = {
  policy: 'short',
  notify: true,
  heartbeatSeconds: 10,
  expireInSeconds: 14 * DAY_SECONDS,
  retryLimit: 1000,
  deleteAfterSeconds: 3600,
} as const;

const WORKER: ConstructorOptions = { useListenNotify: true, superviseIntervalSeconds: 1, monitorIntervalSeconds: 1 };
/** NOTIFY does not announce a job that has been taken from a dead worker, so polling stays on beside it. */
const POLLING = { pollingIntervalSeconds: 1, notifyPollingIntervalSeconds: 1, heartbeatRefreshSeconds: 1 };

/**
 * The errors that mean that another process has just created or migrated pg-boss's tables. pg-boss recognises them only
 * by their English text.
 */
const LOST_THE_RACE = new Set(['42P06', '42P07', '42710', '42723', '23505', '22012']);

/** pg-boss hands its options on to its pool, which calls this once for each new connection. */
const POOL = {
  verify: (client: Pg.PoolClient, done: (error?: Error) => void): void =>
    void client.query(SESSION_SETTINGS).then(() => done(), done),
};

/**
 * pg-boss waits until its clock says that an interval is over, so a system clock that is set back would stall its
 * timers. This one only moves forward. The times of jobs come from the database, not from here.
 */
const STEADY_CLOCK: Clock = {
  now: () => Math.floor(performance.timeOrigin + performance.now()),
  setTimeout,
  setInterval,
  clearTimeout: (timer) => clearTimeout(timer as NodeJS.Timeout),
  clearInterval: (timer) => clearInterval(timer as NodeJS.Timeout),
};

/** Hands out runs through pg-boss. A job only says "look at this run": the journal says what there is to do. */
export class BossQueue implements Queue {
  readonly #libraries: Libraries;
  readonly #address: Address;
  readonly #route: Route;
  readonly #owners: OwnerLocks;
  #sender: Promise<PgBoss> | undefined;

  constructor(libraries: Libraries, address: Address, route: Route, owners: OwnerLocks) {
    this.#libraries = libraries;
    this.#address = address;
    this.#route = route;
    this.#owners = owners;
  }

  async wake(run: string, tx: Database): Promise<void> {
    const db = { executeSql: (sql: string, values?: unknown[]) => tx.executeQuery(CompiledQuery.raw(sql, values)) };
    // Use a new key, so that this job is not merged with a waiting one. That one could be taken before this commits,
    // and find nothing to do.
    await this.#send(run, { singletonKey: newId(run), db });
  }

  remind(run: string): Promise<void> {
    return this.#send(run, { singletonKey: run, startAfter: 1 });
  }

  async work(
    { limit, signal, onError }: WorkOptions,
    handle: (run: string) => Promise<void>,
  ): ReturnType<Queue['work']> {
    await this.#owners.expireIfFrozen();
    let lastError: string | undefined;
    const boss = await this.#start({ ...WORKER, max: 4 }, (error) => {
      // In an outage, each slot reports the same thing every second.
      const cause = codeOf(error) ?? messageOf(error).split(' (')[0];
      if (cause !== lastError) onError(this.#address.explain(error));
      lastError = cause;
    });
    for (let slot = 0; slot < limit; slot++) {
      const worker = await boss.work(QUEUE, POLLING, async (jobs: Job<{ run: string }>[]) => {
        for (const { data } of jobs) await handle(data.run);
        // Without this it would wait for its next poll, although more jobs may be ready.
        boss.notifyWorker(worker);
      });
    }
    const drain = async (): Promise<void> => {
      if (!signal.aborted) await once(signal, 'abort');
      await boss.offWork(QUEUE, { wait: true }).finally(() => boss.stop({ graceful: false }));
    };
    return { done: drain() };
  }

  async close(): Promise<void> {
    await this.#sender?.then((boss) => boss.stop({ graceful: false })).catch(() => {});
  }

  async #send(run: string, options: SendOptions): Promise<void> {
    this.#sender ??= this.#start({ supervise: false, max: 1 }, () => {}).catch((error) => {
      this.#sender = undefined;
      throw error;
    });
    await (await this.#sender).send(QUEUE, { run }, options);
  }

  #start(options: ConstructorOptions, onError: (error: unknown) => void): Promise<PgBoss> {
    return this.#tryStart(options, onError).catch((error) => {
      if (!LOST_THE_RACE.has(codeOf(error) ?? '')) throw error;
      return this.#tryStart(options, onError);
    });
  }

  async #tryStart(options: ConstructorOptions, onError: (error: unknown) => void): Promise<PgBoss> {
    const boss = new (this.#libraries.loadBoss())({
      ...this.#route,
      ...POOL,
      application_name: 'countersign queue',
      schema: 'countersign_queue',
      clock: STEADY_CLOCK,
      schedule: false,
      registerInstance: false,
      ...options,
    });
    try {
      await boss.on('error', onError).start();
      if (!(await boss.getQueue(QUEUE))) await boss.createQueue(QUEUE, JOBS);
      return boss;
    } catch (error) {
      await boss.stop({ graceful: false }).catch(() => {});
      throw error;
    }
  }
}
