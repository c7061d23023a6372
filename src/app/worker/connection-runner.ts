import { setTimeout as delay } from 'node:timers/promises';
import type { Log } from '../../core/log.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import { findRun } from '../../host/store/records/runs.ts';
import { WATCH_MS } from '../../runtime/engine/active-run.ts';
import { tick } from '../../runtime/engine/due.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { POLL_MS, startLoop, type WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import type { App } from '../app.ts';
import { Runner } from './runner.ts';

/** Clients give up on a call after a minute, some of them sooner. */
const MAX_WAIT_MS = 25_000;

/** Carries on the runs that one caller has a hand in, between its calls too. It holds none that only waits. */
export class ConnectionRunner {
  readonly #app: App;
  readonly #runner: Runner;
  readonly #roots = new Set<string>();
  readonly #closing = new AbortController();
  readonly #loop: WorkerLoop;

  constructor(app: App, log: Log) {
    this.#app = app;
    this.#runner = new Runner(app, { log, maxRuns: () => Infinity, onRoom: () => {} });
    this.#loop = startLoop('attend', { signal: this.#closing.signal, log }, async () => {
      if (this.#roots.size > 0) await tick(app);
      for (const root of this.#roots) {
        const run = await findRun(app.store.db, root);
        if (!run || isEnded(run.status)) this.#roots.delete(root);
        else void this.#runner.offer(root);
      }
      return POLL_MS;
    });
  }

  /**
   * Resolves when a run has ended or waits, when `isEnough` says so, or when a caller should be kept no longer.
   * The run goes on in any case.
   */
  async driveAndWait(
    id: string,
    signal: AbortSignal,
    isEnough: () => Promise<boolean> = async () => false,
  ): Promise<void> {
    const { store } = this.#app;
    const run = await readRun(store, id);
    const { root } = run;
    // A run with another purpose is carried on by whatever started it.
    if (isSideRun(run)) return;
    this.#roots.add(root);
    let isPutOff = false;
    for (const began = performance.now(); !signal.aborted && performance.now() - began < MAX_WAIT_MS; ) {
      const { status, error } = await readRun(store, root);
      // A run that the host has failed, as a full disk does, is queued again with the cause.
      const isStuck = isPutOff && status === 'queued' && error !== null;
      if ((status !== 'queued' && status !== 'running') || isStuck || (await isEnough())) return;
      const watched = delay(WATCH_MS);
      isPutOff = (await Promise.race([watched, this.#runner.offer(root)])) === 'later';
      if (isPutOff) await watched;
    }
  }

  /** Lets the runs that it is carrying go as far as they can, unless `cutOff` aborts first. */
  async close(cutOff: AbortSignal): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#loop.done, this.#runner.drain(cutOff, 'the end of its MCP connection')]);
  }
}
