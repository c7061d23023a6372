import { ENGINE } from '../../core/journal/actor.ts';
import type { Event, Recorded } from '../../core/journal/events.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import { apply } from '../../core/next/apply.ts';
import type { RunState } from '../../core/next/state.ts';
import { type Runtime, stamp } from '../runtime.ts';
import { appendToRun } from './append.ts';

/** Another process has claimed the run. This one must stop its steps and write nothing more. */
export class OwnershipLost extends Error {}

export interface LedgerListener {
  /** Events that are now durable, in the order that they were applied. */
  onEvents(events: Recorded[]): void;
  /** Another writer changed the state. */
  onMoved(): void;
  onError(error: unknown): void;
}

/**
 * The owner's way into a run's stream. A staged event changes the state at once, and is committed with all the
 * others of the same turn of the event loop. So a step's end and the next one's start share one commit. Whatever
 * has an effect outside the journal awaits `commit` first.
 */
export class Ledger {
  readonly state: RunState;
  /** How many events from other writers have been seen. */
  moves = 0;
  readonly #runtime: Runtime;
  readonly #stream: string;
  readonly #listener: LedgerListener;
  #seq: number;
  #staged: Recorded[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #flush: NodeJS.Immediate | undefined;

  constructor(runtime: Runtime, state: RunState, seq: number, listener: LedgerListener) {
    this.#runtime = runtime;
    this.state = state;
    this.#stream = runStream(state.created.run);
    this.#seq = seq;
    this.#listener = listener;
  }

  get backlog(): number {
    return this.#staged.length;
  }

  /** Only for events that mean the same before or after anything another process may write. */
  stage(event: Event, by = ENGINE): void {
    const recorded = stamp(this.#runtime, by, event);
    apply(this.state, recorded);
    this.#staged.push(recorded);
    this.#flush ??= setImmediate(() => this.commit().catch(this.#listener.onError));
  }

  /** Makes what is staged durable, and takes in what others have written. */
  async commit(): Promise<void> {
    await this.#inTurn(() => (this.#staged.length > 0 ? this.#write() : this.#catchUp()));
  }

  /** Records an event only if nobody else has written since `moves` was read. An answer must not be overtaken. */
  commitIfUnmoved(event: Event, moves: number): Promise<boolean> {
    return this.#inTurn(() => this.#write({ event, moves }));
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    clearImmediate(this.#flush);
    this.#flush = undefined;
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #catchUp(): Promise<boolean> {
    const foreign = checkEpoch(await this.#runtime.store.events(this.#stream, this.#seq));
    this.#seq += foreign.length;
    this.#absorb(foreign, []);
    return true;
  }

  async #write(guarded?: { event: Event; moves: number }): Promise<boolean> {
    const { workflow } = this.state.created;
    const batch = this.#staged;
    this.#staged = [];
    const written = this.#runtime.store.write(async (tx) => {
      if (guarded?.event.type === 'run.finished') await tx.lock(workflowStream(workflow));
      const before = await tx.lock(this.#stream);
      const foreign = before.seq === this.#seq ? [] : checkEpoch(await tx.events(this.#stream, this.#seq));
      const last =
        guarded && guarded.moves === this.moves + foreign.length
          ? stamp(this.#runtime, ENGINE, guarded.event)
          : undefined;
      const head = await appendToRun(this.#runtime, tx, this.state.created, last ? [...batch, last] : batch);
      return { foreign, last, head };
    });
    const { foreign, last, head } = await written.catch((error) => {
      // Keep them: after a full disk, the same events are committed once there is room.
      this.#staged = [...batch, ...this.#staged];
      throw error;
    });
    this.#seq = head.seq;
    if (last) apply(this.state, last);
    this.#absorb(foreign, last ? [...batch, last] : batch);
    return last !== undefined;
  }

  #absorb(foreign: Recorded[], own: Recorded[]): void {
    for (const event of foreign) apply(this.state, event);
    this.moves += foreign.length;
    if (own.length + foreign.length > 0) this.#listener.onEvents([...own, ...foreign]);
    if (foreign.length > 0) this.#listener.onMoved();
  }
}

/** The epoch check: a claim that this owner did not write has raised the epoch past its own. */
function checkEpoch(foreign: Recorded[]): Recorded[] {
  if (foreign.some(({ type }) => type === 'run.claimed')) throw new OwnershipLost();
  return foreign;
}
