import { ENGINE } from '../../../core/access/actor.ts';
import { CountersignError, refusal, StepError } from '../../../core/errors.ts';
import type { Event } from '../../../core/journal/events.ts';
import { workflowStream } from '../../../core/journal/streams.ts';
import { isEnded } from '../../../core/runs/run-events.ts';
import { count } from '../../../core/text/words.ts';
import { endOfWait } from '../../../core/time/clock.ts';
import { newId } from '../../../host/ids.ts';
import { Secrets } from '../../../host/project/secrets.ts';
import { findRun } from '../../../host/store/records/runs.ts';
import type { Writer } from '../../../host/store/store.ts';
import { driveSideRun, stopSideRun } from '../../../runtime/purposes/side-run.ts';
import { newEvent, type Runtime } from '../../../runtime/runtime.ts';
import { isQueueFull } from '../intake/receive-event.ts';
import type { Arrival } from '../intake/record-event.ts';
import { TRIGGER_LIMITS } from '../model/limits.ts';
import type { PollTrigger } from '../model/on/event-trigger.ts';
import {
  forgetSeen,
  listSeen,
  lockSource,
  readSource,
  replaceSeen,
  type Seen,
  type SourceId,
  updateSource,
} from '../store/sources.ts';
import type { Watcher, WatcherContext } from '../worker/watcher.ts';
import { type ListedItem, listedItems, startPollRun } from './poll-run.ts';

const FAILURES_BEFORE_NOTICE = 3;
/** How soon to look again after an error, or while another worker is polling. */
const RECHECK_MS = 900;
const POLL_TAKEN = 'poll_taken';

/**
 * Runs one `poll` trigger on its interval. The store names the poll's run until every item in its list has an outcome,
 * so after a kill any worker goes on with that list, and the script is not asked for it again.
 */
export class Poller implements Watcher {
  isCaughtUp = false;
  readonly #runtime: Runtime;
  readonly #context: WatcherContext;
  readonly #trigger: PollTrigger;
  readonly #id: SourceId;
  #polledAt: number | undefined;
  #checkedAt = -Infinity;

  constructor(runtime: Runtime, context: WatcherContext, workflow: string, trigger: PollTrigger) {
    this.#runtime = runtime;
    this.#context = context;
    this.#trigger = trigger;
    this.#id = { workflow, source: trigger.source };
  }

  isDue({ now, uptime }: { now: number; uptime: number }): boolean {
    return uptime - this.#checkedAt >= RECHECK_MS && this.#isOver(this.#polledAt, now);
  }

  async check(): Promise<void> {
    const { store, clock } = this.#runtime;
    this.#checkedAt = performance.now();
    this.isCaughtUp = false;
    const { pollRun, polledAt } = await readSource(store.db, this.#id);
    const run = pollRun ?? (this.#isOver(polledAt, clock.now()) ? await this.#poll(polledAt) : undefined);
    if (run) await this.#finish(run);
    const after = await readSource(store.db, this.#id);
    this.#polledAt = after.pollRun ? undefined : after.polledAt;
    this.isCaughtUp = this.#polledAt !== undefined;
  }

  close(): void {}

  #isOver(polledAt: number | undefined, now: number): boolean {
    return polledAt === undefined || endOfWait(polledAt, polledAt + this.#trigger.everyMs, now) <= now;
  }

  /** Returns the id of its run, or undefined if another worker has polled meanwhile. */
  async #poll(lastPolledAt: number | undefined): Promise<string | undefined> {
    const runtime = this.#runtime;
    const id = newId('r');
    const alongside = async (tx: Writer): Promise<void> => {
      const { polledAt, pollRun } = await lockSource(tx, this.#id);
      if (pollRun || polledAt !== lastPolledAt) throw refusal(POLL_TAKEN, 'Another worker has polled.');
      await updateSource(tx, this.#id, { polledAt: runtime.clock.now(), pollRun: id });
    };
    try {
      await startPollRun(runtime, { id, workflow: this.#id.workflow, alongside }, this.#trigger);
    } catch (error) {
      if (error instanceof CountersignError && error.code === POLL_TAKEN) return undefined;
      throw error;
    }
    await driveSideRun(runtime, id, { signal: this.#context.signal });
    for (const feature of runtime.features) await feature.doDueWork?.(runtime);
    return id;
  }

  async #finish(id: string): Promise<void> {
    const runtime = this.#runtime;
    const run = await findRun(runtime.store.db, id);
    if (run && !isEnded(run.status) && !(await endIfAbandoned(runtime, id))) return;
    if (run?.status === 'failed') return this.#conclude(id, run.error ?? 'It failed.');
    if (run?.status !== 'succeeded') {
      // A poll that was cut off has shown nothing, so the next one is due at once.
      return runtime.store.write(async (tx) => {
        if ((await lockSource(tx, this.#id)).pollRun === id)
          await updateSource(tx, this.#id, { pollRun: undefined, polledAt: undefined });
      });
    }
    try {
      if (await this.#offer(await listedItems(runtime, id, this.#trigger))) await this.#conclude(id);
    } catch (error) {
      if (!(error instanceof StepError)) throw error;
      const masker = new Secrets(runtime.project, runtime.environment).masker(this.#trigger.masks);
      await this.#conclude(id, masker.text(error.message));
    }
  }

  /** Gives each new item an outcome. Returns false if some must wait. */
  async #offer(items: ListedItem[]): Promise<boolean> {
    const { store, clock } = this.#runtime;
    const { workflow, source } = this.#id;
    const rowOf = ({ hash }: ListedItem): Seen => ({ key: hash, version: '', seenAt: clock.now() });
    if (this.#trigger.catchUp === 'none' && !(await readSource(store.db, this.#id)).hasLooked) {
      await store.write(async (tx) => {
        for (const item of items) await replaceSeen(tx, this.#id, undefined, rowOf(item));
      });
      const text = `${workflow}: the first "${source}" found ${count(items.length, 'item')}. Only later ones start runs.`;
      this.#context.log('info', 'poll.learned', text, { workflow, items: items.length });
      return true;
    }

    const seen = await listSeen(store.db, this.#id);
    for (const listed of items.filter(({ hash }) => !seen.has(hash))) {
      if (this.#context.signal.aborted || (await isQueueFull(store.db, workflow))) return false;
      const { item, key } = listed;
      const claim = (tx: Writer): Promise<boolean> => replaceSeen(tx, this.#id, undefined, rowOf(listed));
      const read: Pick<Arrival, 'summary' | 'event' | 'verdict'> =
        key instanceof StepError
          ? {
              summary: 'an item with no key',
              event: { item },
              verdict: { outcome: 'refused', code: 'bad_event', reason: key.message },
            }
          : { summary: key, event: { item, key } };
      await this.#context.receive({ ...this.#id, kind: 'poll', claim, ...read });
    }

    const surplus = seen.size - TRIGGER_LIMITS.rememberedKeys;
    if (surplus > 0) {
      for (const { hash } of items) seen.delete(hash);
      await store.write((tx) => forgetSeen(tx, this.#id, [...seen.values()].slice(0, surplus)));
    }
    return true;
  }

  async #conclude(run: string, error?: string): Promise<void> {
    const runtime = this.#runtime;
    const { workflow, source } = this.#id;
    await runtime.store.write(async (tx) => {
      const { pollRun, failures: before = 0 } = await lockSource(tx, this.#id);
      if (pollRun !== run) return;
      const failures = error === undefined ? 0 : before + 1;
      await updateSource(tx, this.#id, { pollRun: undefined, failures, ...(failures === 0 && { hasLooked: true }) });
      const tell = (event: Event) => tx.append(workflowStream(workflow), [newEvent(runtime, ENGINE, event)]);
      if (error === undefined && before >= FAILURES_BEFORE_NOTICE)
        await tell({ type: 'poll.recovered', ...this.#id, run });
      if (error !== undefined && failures === FAILURES_BEFORE_NOTICE)
        await tell({ type: 'poll.failing', ...this.#id, run, error });
    });
    if (error !== undefined)
      this.#context.log('warn', 'poll.failed', `${workflow}: "${source}" failed. ${error}`, { workflow, run });
  }
}

/** Ends a poll's run and its processes, unless a living process is at work on it. Returns whether it did. */
export async function endIfAbandoned(runtime: Runtime, id: string): Promise<boolean> {
  const { owners, store, driving } = runtime;
  const run = await findRun(store.db, id);
  if (!run || isEnded(run.status) || driving.has(id)) return false;
  if (run.owner !== (await owners.self()) && (await owners.isAlive(run.owner))) return false;
  await stopSideRun(runtime, id, 'It was cut off.');
  // Another worker may have claimed the run first, and may die too. Until the run has ended, the store must go on naming it.
  const stopped = await findRun(store.db, id);
  return !stopped || isEnded(stopped.status);
}
