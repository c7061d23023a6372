import { runStream, workflowOf } from '../../core/journal/streams.ts';
import { projectAndWorkflowHeads, type RunHead, runHeads } from '../../host/store/journal/heads.ts';
import type { StoreReader } from '../../host/store/store.ts';
import { type LiveEvent, liveEvents } from './live-event.ts';

/** An ended run is watched this much longer, for what is recorded about it afterwards. */
const LINGER_MS = 60_000;
const IDS_PER_QUERY = 500;

/**
 * Finds what any process has added to the journal. Streams share no order and writers keep no list of changes, so it
 * compares heads: the project's, the workflows', and those of runs that are active or that a workflow has just named.
 */
export class JournalWatcher {
  readonly #store: StoreReader;
  #fleet = new Map<string, number>();
  #runs = new Map<string, { seq: number; activeAt: number }>();

  private constructor(store: StoreReader) {
    this.#store = store;
  }

  static async fromNow(store: StoreReader): Promise<JournalWatcher> {
    const watcher = new JournalWatcher(store);
    for (const { id, seq } of await projectAndWorkflowHeads(store.db)) watcher.#fleet.set(id, seq);
    for (const { id, seq } of await runHeads(store.db, 'active'))
      watcher.#runs.set(id, { seq, activeAt: performance.now() });
    return watcher;
  }

  /** Every event since the last call, in order within its stream. If it throws, the next call has them still. */
  async poll(): Promise<LiveEvent[]> {
    const store = this.#store;
    const [fleet, runs] = [new Map(this.#fleet), new Map(this.#runs)];
    const batches: LiveEvent[][] = [];
    for (const { id: stream, seq: head } of await projectAndWorkflowHeads(store.db)) {
      const seq = fleet.get(stream) ?? 0;
      if (head <= seq) continue;
      const events = await store.events(stream, seq);
      fleet.set(stream, seq + events.length);
      batches.push(liveEvents(events, seq, { stream, workflow: workflowOf(stream) ?? null, run: null }));
    }

    const named = (type: string): string[] =>
      batches.flat().flatMap((event) => (event.type === type && event.run) || []);
    const now = performance.now();
    for (const id of named('workflow.run_added')) if (!runs.has(id)) runs.set(id, { seq: 0, activeAt: now });
    const active = await runHeads(store.db, 'active');
    const isActive = new Set(active.map(({ id }) => id));
    const ended = [...new Set([...runs.keys(), ...named('workflow.run_sealed')])].filter((id) => !isActive.has(id));

    for (const head of [...active, ...(await this.#headsOf(ended))]) {
      const known = runs.get(head.id);
      const events = known && head.seq <= known.seq ? [] : await this.#readRun(head, known?.seq);
      const seq = events.at(-1)?.seq ?? known?.seq ?? 0;
      runs.set(head.id, { seq, activeAt: isActive.has(head.id) || events.length > 0 ? now : (known?.activeAt ?? now) });
      batches.push(events);
    }
    for (const [id, { activeAt }] of runs) if (now - activeAt > LINGER_MS) runs.delete(id);
    [this.#fleet, this.#runs] = [fleet, runs];
    return inOrder(batches);
  }

  async #headsOf(ids: string[]): Promise<RunHead[]> {
    const heads: RunHead[] = [];
    for (let from = 0; from < ids.length; from += IDS_PER_QUERY)
      heads.push(...(await runHeads(this.#store.db, ids.slice(from, from + IDS_PER_QUERY))));
    return heads;
  }

  async #readRun({ id, workflow }: RunHead, seq: number | undefined): Promise<LiveEvent[]> {
    const stream = runStream(id);
    const events = liveEvents(await this.#store.events(stream, seq), seq ?? 0, { stream, workflow, run: id });
    // A run that nobody was watching is a new one, or an old one that is tried again.
    const retried = seq === undefined ? events.findLastIndex(({ type }) => type === 'run.retried') : 0;
    return events.slice(Math.max(retried, 0));
  }
}

/** By time, except that a clock which was set back cannot reorder a stream. */
function inOrder(batches: LiveEvent[][]): LiveEvent[] {
  const timed = batches.flatMap((events) => {
    let latest = '';
    return events.map((event) => {
      if (event.at > latest) latest = event.at;
      return { event, time: latest };
    });
  });
  return timed.sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time)).map(({ event }) => event);
}
