import { setMaxListeners } from 'node:events';
import { isEnded } from '../../core/journal/run-events.ts';
import type { RunSummary } from '../../core/journal/run-summary.ts';
import type { Log } from '../../core/log.ts';
import { count } from '../../core/words.ts';
import { activeRuns, findRun } from '../../host/store/runs.ts';
import type { App } from '../app.ts';
import { type CarryOptions, carryOn } from '../runs/carry-on.ts';
import { logError } from './duty.ts';
import { Queuing } from './queuing.ts';

/** Each run that queues for an agent watches the store, so only this many give their place up. */
const MOST_ASIDE = 100;
const FIRST_REST_MS = 5000;
const LONGEST_REST_MS = 600_000;

/** `later`: the run may still need driving, and cannot have it here and now. Offer it again. */
export type Verdict = 'done' | 'later';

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
  readonly #active = new Map<string, Promise<Verdict>>();
  /** The active runs that only queue for an agent. They take no place, or they would starve runs that need none. */
  readonly #aside = new Set<string>();
  /** Runs that the host failed, as a full disk does. Tried again at once, they would only fill the journal. */
  readonly #resting = new Map<string, { until: number; ms: number }>();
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
    return !this.#isDraining && this.#active.size - this.#aside.size < this.#options.maxRuns();
  }

  /**
   * Here is a run that may need driving. Resolves when it has gone as far as it can, and never rejects.
   * `onAside` is told if the run gives its place up before then.
   */
  async offer(id: string, onAside?: () => void): Promise<Verdict> {
    const isResting = (this.#resting.get(id)?.until ?? 0) > performance.now();
    if (!this.hasRoom || this.#active.has(id) || isResting) return 'later';
    const carried = this.#carry(id, this.#watchQueuing(id, onAside)).catch((error): Verdict => {
      logError(this.#options.log, 'run.error', error, { run: id });
      return this.#rest(id);
    });
    this.#active.set(id, carried);
    const verdict = await carried;
    this.#active.delete(id);
    this.#aside.delete(id);
    if (verdict === 'done') this.#options.onRoom(id);
    return verdict;
  }

  /** Offers itself the run that was queued behind another. It never rejects: that run's own offer is still to come. */
  async offerSuccessor(id: string): Promise<void> {
    const { db } = this.#app.store;
    try {
      const run = await findRun(db, id);
      const [next] = run ? await activeRuns(db, run.workflow) : [];
      if (next?.status === 'queued' && next.overlap !== null) await this.offer(next.id);
    } catch {}
  }

  /** Whether a run can move and no living process is seeing to it. */
  async isUnattended({ id, status, owner }: RunSummary): Promise<boolean> {
    if (status !== 'queued' && status !== 'running') return false;
    const { owners } = this.#app;
    if (owner !== (await owners.self())) return !(await owners.isAlive(owner));
    return status === 'queued' || this.#resting.has(id);
  }

  /** Takes no more runs, and lets those that it has go on until `cutOff` aborts. Those it interrupts are left queued. */
  async drain(cutOff: AbortSignal, reason: unknown): Promise<void> {
    this.#isDraining = true;
    const interrupt = (): void => this.#interrupt.abort(reason);
    if (cutOff.aborted) interrupt();
    else if (this.active > 0)
      this.#options.log('info', 'worker.draining', `Waiting for ${count(this.active, 'run')}.`, { runs: this.active });
    cutOff.addEventListener('abort', interrupt);
    await Promise.all(this.#active.values());
  }

  #watchQueuing(id: string, onAside: (() => void) | undefined): CarryOptions['onEvent'] {
    const queuing = new Queuing();
    return ({ created }, event) => {
      queuing.see(created.run, event);
      if (!queuing.isAllItDoes) this.#aside.delete(id);
      else if (!this.#aside.has(id) && this.#aside.size < MOST_ASIDE) {
        this.#aside.add(id);
        onAside?.();
        this.#options.onRoom(id);
      }
    };
  }

  async #carry(id: string, onEvent: CarryOptions['onEvent']): Promise<Verdict> {
    const { store } = this.#app;
    const { log } = this.#options;
    const before = await findRun(store.db, id);
    // A run with another purpose is carried on by whatever started it.
    if (before?.purpose !== 'workflow' || (before.status !== 'queued' && before.status !== 'running')) return 'done';
    if (!(await this.isUnattended(before))) return 'later';

    const { signal } = this.#interrupt;
    const result = await carryOn(this.#app, id, { stayFor: 'nothing', signal, onEvent });
    if (result === 'owned_elsewhere') return 'later';
    const { workflow, status, error } = (await findRun(store.db, id)) ?? before;
    const state = result === 'interrupted' ? result : status;
    const text = `${workflow}: ${id} ${isEnded(state) ? state : `is ${state}`}.${error ? ` ${error}` : ''}`;
    log(error ? 'warn' : 'info', `run.${state}`, text, { workflow, run: id });
    if (result === 'interrupted') return this.#rest(id);
    this.#resting.delete(id);
    return 'done';
  }

  #rest(id: string): Verdict {
    const ms = Math.min((this.#resting.get(id)?.ms ?? FIRST_REST_MS / 2) * 2, LONGEST_REST_MS);
    this.#resting.set(id, { until: performance.now() + ms, ms });
    return 'later';
  }
}
