import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { latch } from '../../../core/latch.ts';
import { BatchedEvidence } from '../../../host/evidence/batched-evidence.ts';
import { GroupCommit } from '../../../host/store/group-commit.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { receiveEvent } from '../intake/receive-event.ts';
import type { Arrival } from '../intake/record-event.ts';
import type { StoredEvent } from '../store/events.ts';

/**
 * Records one workflow's deliveries in the order that they came. Most of the time that this takes is spent waiting for
 * the disk, so the deliveries of a burst share their syncs and their commit.
 */
export class DeliveryQueue {
  readonly #runtime: Runtime;
  readonly #commits: GroupCommit;
  /** Settles when the latest delivery has its place in a commit. */
  #latest: Promise<unknown> = Promise.resolve();

  constructor(runtime: Runtime) {
    const evidence = new BatchedEvidence(runtime.evidence.root);
    this.#runtime = { ...runtime, evidence };
    this.#commits = new GroupCommit(runtime.store, () => evidence.flush());
  }

  record(arrival: Arrival): Promise<StoredEvent> {
    const previous = this.#latest;
    const { opened, open: letNextBegin } = latch();
    // One delivery begins in each turn of the event loop. Node accepts one new connection a turn, so a turn that took
    // every waiting delivery would keep new senders out.
    this.#latest = opened.then(() => yieldToEventLoop());
    const store = this.#runtime.store.writingThrough((work) => {
      letNextBegin();
      return this.#commits.write(work);
    });
    // A delivery has no claim that could fail, so it always gets a record.
    const recorded = previous.then(() => receiveEvent({ ...this.#runtime, store }, arrival) as Promise<StoredEvent>);
    return recorded.finally(letNextBegin);
  }
}
