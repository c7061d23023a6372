import { ENGINE } from '../../core/access/actor.ts';
import type { Event, Head, Recorded } from '../../core/journal/events.ts';
import { runStream, workflowStream } from '../../core/journal/streams.ts';
import type { Masker } from '../../core/masking/mask.ts';
import { apply } from '../../core/next/apply.ts';
import type { RunState } from '../../core/next/state.ts';
import { maskForJournal, unmask } from '../../host/evidence/masked-events.ts';
import { newEvent, type Runtime } from '../runtime.ts';
import { appendToRun } from './append.ts';

/** Another process has taken over the run. This one must stop its steps and write nothing more. */
export class OwnershipLost extends Error {}

export interface LedgerListener {
  /** The masker for the current values of the run's secrets. */
  masker(): Masker;
  /** Called with each staged event, once the state has it. */
  onStaged(event: Event): void;
  /** Called with events once they are committed, in the order that they were applied and with secrets masked. */
  onEvents(events: Recorded[]): void;
  /** Called when an event from another process has changed the state. */
  onOtherWrite(): void;
  onError(error: unknown): void;
}

/** An event to record only if the number of events from other processes is still `otherWrites`. */
interface Guarded {
  event: Event;
  otherWrites: number;
}

interface Appended {
  foreign: Recorded[];
  own: Recorded[];
  /** The guarded event, if it was recorded. */
  last: Recorded | undefined;
  head: Head;
}

/**
 * How a run's owner writes to the run's stream. A staged event changes the state at once, and is committed together
 * with the others from the same turn of the event loop, so one step's end and the next step's start share a commit.
 * Await `commit` before doing anything that has an effect outside the journal. The state has real values, and the
 * journal has masked ones.
 */
export class Ledger {
  readonly state: RunState;
  /** How many events from other writers have been seen. */
  otherWrites = 0;
  readonly #runtime: Runtime;
  readonly #stream: string;
  readonly #listener: LedgerListener;
  #seq: number;
  #written: Head | undefined;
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

  /** The stream's head after this ledger's last write, if the state has exactly the events up to there. */
  get head(): Head | undefined {
    return this.#written?.seq === this.#seq && this.backlog === 0 ? this.#written : undefined;
  }

  get backlog(): number {
    return this.#staged.length;
  }

  /**
   * Applies an event now, and commits it soon. Use this only for an event that stays correct whatever another process
   * writes meanwhile.
   */
  stage(event: Event, by = ENGINE): void {
    const recorded = newEvent(this.#runtime, by, event);
    apply(this.state, recorded);
    this.#staged.push(recorded);
    this.#flush ??= setImmediate(() => this.commit().catch(this.#listener.onError));
    this.#listener.onStaged(event);
  }

  /** Commits the staged events, and applies any events that other processes have written. */
  async commit(): Promise<void> {
    await this.#inTurn(() => (this.#staged.length > 0 ? this.#write() : this.#catchUp()));
  }

  /**
   * Records an event only if no other process has written since `otherWrites` was read, so that an answer or a
   * cancellation is never missed.
   */
  commitIfNoOtherWrites(event: Event, otherWrites: number): Promise<boolean> {
    return this.#inTurn(() => this.#write({ event, otherWrites }));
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

  async #write(guarded?: Guarded): Promise<boolean> {
    const batch = this.#staged;
    this.#staged = [];
    const { foreign, own, last, head } = await this.#append(batch, guarded).catch((error) => {
      // Keep the events staged, so that after a full disk they are committed once there is room.
      this.#staged = [...batch, ...this.#staged];
      throw error;
    });
    this.#seq = head.seq;
    this.#written = head;
    if (last) apply(this.state, unmask(this.#runtime.evidence, last));
    this.#absorb(foreign, own);
    return last !== undefined;
  }

  async #append(batch: Recorded[], guarded: Guarded | undefined): Promise<Appended> {
    const { run, workflow } = this.state.created;
    let masker: Masker | undefined;
    const mask = <E extends Event>(event: E): Promise<E> =>
      maskForJournal(this.#runtime.evidence, run, event, () => (masker ??= this.#listener.masker()));
    const masked: Recorded[] = [];
    for (const event of batch) masked.push(await mask(event));
    const offered = guarded && (await mask(guarded.event));

    return this.#runtime.store.write(async (tx) => {
      if (offered?.type === 'run.finished') await tx.lock(workflowStream(workflow));
      const before = await tx.lock(this.#stream);
      const foreign = before.seq === this.#seq ? [] : checkEpoch(await tx.events(this.#stream, this.#seq));
      const hasNoOtherWrites = offered && guarded.otherWrites === this.otherWrites + foreign.length;
      const last = hasNoOtherWrites ? newEvent(this.#runtime, ENGINE, offered) : undefined;
      const own = last ? [...masked, last] : masked;
      return { foreign, own, last, head: await appendToRun(this.#runtime, tx, this.state.created, own) };
    });
  }

  #absorb(foreign: Recorded[], own: Recorded[]): void {
    for (const event of foreign) apply(this.state, unmask(this.#runtime.evidence, event));
    this.otherWrites += foreign.length;
    if (own.length + foreign.length > 0) this.#listener.onEvents([...own, ...foreign]);
    if (foreign.length > 0) this.#listener.onOtherWrite();
  }
}

/** Throws if another process has recorded `run.claimed`, which means that it now owns the run. */
function checkEpoch(foreign: Recorded[]): Recorded[] {
  if (foreign.some(({ type }) => type === 'run.claimed')) throw new OwnershipLost();
  return foreign;
}
