import { runStream } from '../../core/journal/streams.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import { newId } from '../../host/ids.ts';
import type { StoreReader } from '../../host/store/store.ts';
import { readRun } from '../../runtime/engine/ownership.ts';
import { JournalWatcher } from './journal-watcher.ts';
import { type LiveEvent, liveEvents } from './live-event.ts';

export const FEED_POLL_MS = 300;
const BUFFERED_EVENTS = 10_000;
/** After this long with no reader, catching up could cost more than starting afresh. */
const IDLE_MS = 15 * 60_000;

/** What a reader has not seen yet. Each `id` is a cursor to read on from. */
export interface FeedBatch {
  events: { id: string; event: LiveEvent }[];
  cursor: string;
  /** The reader's cursor could not be followed, so it has missed something and must read what it shows again. */
  isReset?: boolean;
  /** There will be no more. */
  isLast?: boolean;
}

/** The latest events of the whole project, in one order for all of a server's readers. Unread, it does no work. */
export class Feed {
  readonly #store: StoreReader;
  #watcher: JournalWatcher | undefined;
  /** Tells this order from that of another server, or of this one before it started afresh. */
  #name = '';
  #events: LiveEvent[] = [];
  #dropped = 0;
  #polledAt = -Infinity;
  #polling: Promise<void> | undefined;

  constructor(store: StoreReader) {
    this.#store = store;
  }

  /** With no cursor, it starts from now. */
  async read(cursor: string | undefined): Promise<FeedBatch> {
    // Readers share a poll, but a newcomer's "now" must not be in the past.
    if (cursor === undefined || performance.now() - this.#polledAt >= FEED_POLL_MS) {
      this.#polling ??= this.#poll().finally(() => {
        this.#polling = undefined;
      });
      await this.#polling;
    }
    const idOf = (count: number): string => `${this.#name}.${count}`;
    const total = this.#dropped + this.#events.length;
    const [name, number] = cursor?.split('.') ?? [];
    const seen = name === this.#name && /^\d+$/.test(number ?? '') ? Number(number) : -1;
    if (seen < this.#dropped || seen > total) return { events: [], cursor: idOf(total), isReset: cursor !== undefined };
    const events = this.#events.slice(seen - this.#dropped);
    return { events: events.map((event, index) => ({ id: idOf(seen + index + 1), event })), cursor: idOf(total) };
  }

  async #poll(): Promise<void> {
    const began = performance.now();
    if (!this.#watcher || began - this.#polledAt > IDLE_MS) {
      this.#watcher = await JournalWatcher.fromNow(this.#store);
      [this.#name, this.#events, this.#dropped] = [newId('e'), [], 0];
    } else {
      const fresh = await this.#watcher.poll();
      const all = fresh.length > 0 ? this.#events.concat(fresh) : this.#events;
      const excess = Math.max(0, all.length - BUFFERED_EVENTS);
      this.#events = excess > 0 ? all.slice(excess) : all;
      this.#dropped += excess;
    }
    this.#polledAt = began;
  }
}

/** One run's events from its first, or after a cursor. That is the journal's own number, so it holds on any server. */
export async function readRunFeed(store: StoreReader, run: string, cursor = '0'): Promise<FeedBatch> {
  const seq = /^\d{1,9}$/.test(cursor) ? Number(cursor) : 0;
  const { workflow, status } = await readRun(store, run);
  const stream = runStream(run);
  const events = liveEvents(await store.events(stream, seq, BUFFERED_EVENTS), seq, { stream, workflow, run });
  return {
    events: events.map((event) => ({ id: String(event.seq), event })),
    cursor: String(seq + events.length),
    isLast: isEnded(status) && events.length < BUFFERED_EVENTS,
  };
}
