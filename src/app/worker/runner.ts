import { setMaxListeners } from 'node:events';
import type { Log } from '../../core/log.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import type { RunSummary } from '../../core/runs/run-summary.ts';
import { count } from '../../core/text/words.ts';
import { findRun } from '../../host/store/records/runs.ts';
import { logError } from '../../runtime/feature/worker-loop.ts';
import { readQueues } from '../../runtime/runs/queue.ts';
import type { App } from '../app.ts';
import { advance, type ContinueOptions, type DriveResult } from '../runs/continue-run.ts';
import { AgentWaits } from './agent-waits.ts';

/** Each run that queues for an agent watches the store, so only this many give their place up. */
const MAX_WAITING_FOR_AGENT = 100;
const FIRST_BACKOFF_MS = 5000;
const MAX_BACKOFF_MS = 600_000;

/** `later`: the run may still need driving, and cannot have it here and now. Offer it again. */
export type OfferResult = 'done' | 'later';

export interface RunnerOptions {
  log: Log;
  maxRuns(): number;
  /** Called when a run gives its place up. */
  onRoom(run: string): void;
}

/** Carries on the runs that it is offered, so many at once. It trusts no offer: whoever hands runs out may be late or wrong. */
export class Runner {
  readonly #app: App;
  readonly #options: RunnerOptions;
  /** Each offer that it has taken, which holds its place until features have followed the run up. */
  readonly #active = new Set<Promise<OfferResult>>();
  readonly #driving = new Set<string>();
  /** The runs that only queue for an agent. They take no place, or they would starve runs that need none. */
  readonly #waitingForAgent = new Set<string>();
  /** Runs that the host failed, as a full disk does. Tried again at once, they would only fill the journal. */
  readonly #backoffs = new Map<string, { until: number; ms: number }>();
  readonly #interrupt = new AbortController();
  #isDraining = false;

  constructor(app: App, options: RunnerOptions) {
    this.#app = app;
    this.#options = options;
    setMaxListeners(0, this.#interrupt.signal);
  }

  /** How many runs it is carrying on. */
  get active(): number {
    return this.#active.size;
  }

  get hasRoom(): boolean {
    return !this.#isDraining && this.#active.size - this.#waitingForAgent.size < this.#options.maxRuns();
  }

  /**
   * Here is a run that may need driving. Resolves when it has gone as far as it can, and never rejects.
   * `onPlaceFreed` is told if the run gives its place up before then.
   */
  async offer(id: string, onPlaceFreed?: () => void): Promise<OfferResult> {
    const isBackingOff = (this.#backoffs.get(id)?.until ?? 0) > performance.now();
    if (!this.hasRoom || this.#driving.has(id) || isBackingOff) return 'later';
    const running = this.#driveAndFollowUp(id, this.#watchAgentWaits(id, onPlaceFreed)).catch((error): OfferResult => {
      logError(this.#options.log, 'run.error', error, { run: id });
      return this.#backOff(id);
    });
    this.#active.add(running);
    const result = await running;
    this.#active.delete(running);
    if (result === 'done') this.#options.onRoom(id);
    return result;
  }

  /** Offers itself the run that was queued behind another. It never rejects: that run's own offer is still to come. */
  async offerSuccessor(id: string): Promise<void> {
    const { db } = this.#app.store;
    try {
      const run = await findRun(db, id);
      const queues = run ? await readQueues(this.#app, this.#app.store, run.workflow) : [];
      for (const { first } of queues) if (first) await this.offer(first);
    } catch {}
  }

  /** Whether a run can move and no living process is seeing to it. */
  async needsDriver({ id, status, owner }: RunSummary): Promise<boolean> {
    if (status !== 'queued' && status !== 'running') return false;
    const { owners } = this.#app;
    if (owner !== (await owners.self())) return !(await owners.isAlive(owner));
    return status === 'queued' || this.#backoffs.has(id);
  }

  /** Takes no more runs, and lets those that it has go on until `cutOff` aborts. Those it interrupts are left queued. */
  async drain(cutOff: AbortSignal, reason: unknown): Promise<void> {
    this.#isDraining = true;
    const interrupt = (): void => this.#interrupt.abort(reason);
    if (cutOff.aborted) interrupt();
    else if (this.active > 0)
      this.#options.log('info', 'worker.draining', `Waiting for ${count(this.active, 'run')}.`, { runs: this.active });
    cutOff.addEventListener('abort', interrupt);
    await Promise.all(this.#active);
  }

  #watchAgentWaits(id: string, onPlaceFreed: (() => void) | undefined): ContinueOptions['onEvent'] {
    const waits = new AgentWaits();
    return ({ created }, event) => {
      waits.see(created.run, event);
      if (!waits.onlyWaits) this.#waitingForAgent.delete(id);
      else if (!this.#waitingForAgent.has(id) && this.#waitingForAgent.size < MAX_WAITING_FOR_AGENT) {
        this.#waitingForAgent.add(id);
        onPlaceFreed?.();
        this.#options.onRoom(id);
      }
    };
  }

  async #driveAndFollowUp(id: string, onEvent: ContinueOptions['onEvent']): Promise<OfferResult> {
    this.#driving.add(id);
    const result = await this.#drive(id, onEvent).finally(() => {
      this.#driving.delete(id);
      this.#waitingForAgent.delete(id);
    });
    if (result === 'owned_elsewhere') return 'later';
    if (result === 'interrupted') return this.#backOff(id);
    this.#backoffs.delete(id);
    // The run can be offered again by now, so an answer does not wait for what features do next.
    if (result)
      for (const feature of this.#app.features) await feature.afterRun?.(this.#app, id, this.#interrupt.signal);
    return 'done';
  }

  /** Undefined if it needs no driving. */
  async #drive(id: string, onEvent: ContinueOptions['onEvent']): Promise<DriveResult | undefined> {
    const { store } = this.#app;
    const { log } = this.#options;
    const before = await findRun(store.db, id);
    // A run with another purpose is carried on by whatever started it.
    if (!before || isSideRun(before) || (before.status !== 'queued' && before.status !== 'running')) return undefined;
    if (!(await this.needsDriver(before))) return 'owned_elsewhere';

    const { signal } = this.#interrupt;
    const result = await advance(this.#app, id, { waitFor: 'nothing', signal, onEvent });
    if (result === 'owned_elsewhere') return result;
    const { workflow, status, error } = (await findRun(store.db, id)) ?? before;
    const state = result === 'interrupted' ? result : status;
    const text = `${workflow}: ${id} ${isEnded(state) ? state : `is ${state}`}.${error ? ` ${error}` : ''}`;
    log(error ? 'warn' : 'info', `run.${state}`, text, { workflow, run: id });
    return result;
  }

  #backOff(id: string): OfferResult {
    const ms = Math.min((this.#backoffs.get(id)?.ms ?? FIRST_BACKOFF_MS / 2) * 2, MAX_BACKOFF_MS);
    this.#backoffs.set(id, { until: performance.now() + ms, ms });
    return 'later';
  }
}
