import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../core/errors.ts';
import type { Log } from '../../../core/log.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { backOff, isBackingOff } from '../model/back-off.ts';
import type { Target } from '../model/settings.ts';
import { readTarget, updateTarget, type Waiting, waitingFor } from '../store.ts';
import { type Failure, send } from '../targets/send.ts';
import { SLACK_GAP_MS } from '../targets/slack.ts';
import { decisionOf, recordEnd, sweep } from './outbox.ts';

/** How many notices in a row a target may reject before the fault is taken to be its own. */
const MAX_REJECTED = 3;
const STALE_MS = 30 * 86_400_000;
/** How long a process that is ending goes on starting sends. */
const FINISH_MS = 10_000;

/**
 * Empties the outbox. Each target has its own line, in order, and one sender at a time among all processes. A sender
 * that dies between a send and its record leaves the notice to be sent again.
 */
export class Courier {
  readonly #runtime: Runtime;
  readonly #log: Log;
  readonly #lines = new Map<string, Promise<void>>();
  /** The last trouble that was logged, by target. */
  readonly #said = new Map<string, string>();
  #stopAt = Infinity;

  constructor(runtime: Runtime, log: Log) {
    this.#runtime = runtime;
    this.#log = log;
  }

  /** Starts on each target that has notices and may be tried. It does not wait for them. */
  async start(signal?: AbortSignal): Promise<void> {
    this.#stopAt = Infinity;
    const targets = this.#runtime.settings().notify;
    await this.#sweep();
    for (const target of targets.filter(({ name }) => !this.#lines.has(name))) {
      const line = this.#serve(target, signal)
        .catch((error) => this.#complain(target.name, messageOf(error)))
        .finally(() => this.#lines.delete(target.name));
      this.#lines.set(target.name, line);
    }
  }

  /** Sends what can be sent soon. The rest waits for another process. */
  async finish(signal?: AbortSignal): Promise<void> {
    await this.start(signal);
    this.#stopAt = performance.now() + FINISH_MS;
    await Promise.all(this.#lines.values());
    await this.#sweep();
  }

  #sweep(): Promise<void> {
    const { notify } = this.#runtime.settings();
    return sweep(
      this.#runtime,
      notify.map(({ name }) => name),
    );
  }

  async #serve(target: Target, signal: AbortSignal | undefined): Promise<void> {
    const { store } = this.#runtime;
    // Once more after letting go: a process that found the target taken has left its notice to us.
    while (this.#mayGoOn(signal) && (await waitingFor(store.db, target.name, 1)).length > 0) {
      if (!(await this.#take(target.name))) return;
      try {
        await this.#sendAll(target, signal);
      } finally {
        await store.write(({ db }) => updateTarget(db, target.name, { sender: null }));
      }
    }
  }

  async #take(name: string): Promise<boolean> {
    const { store, owners, clock } = this.#runtime;
    const self = await owners.self();
    const isFree = async (db: typeof store.db): Promise<boolean> => {
      const row = await readTarget(db, name);
      return !isBackingOff(row, clock.now()) && (row.sender === self || !(await owners.isAlive(row.sender)));
    };
    if (!(await isFree(store.db))) return false;
    return store.write(async (tx) => {
      await tx.lock(`target/${name}`);
      if (!(await isFree(tx.db))) return false;
      await updateTarget(tx.db, name, { sender: self });
      return true;
    });
  }

  async #sendAll(target: Target, signal: AbortSignal | undefined): Promise<void> {
    const runtime = this.#runtime;
    const { store, clock } = runtime;
    const rejected = new Map<Waiting, Failure>();
    let failure: Failure | undefined;
    for (let tries = 0; this.#mayGoOn(signal); ) {
      const notice = (await waitingFor(store.db, target.name, rejected.size + 1))[rejected.size];
      if (!notice) break;
      const decision = await decisionOf(store, notice);
      const isMoot = notice.type === 'decision.opened' && decision?.status !== 'open';
      if (isMoot || (!decision && clock.now() - notice.raisedAt > STALE_MS)) {
        await this.#drop(
          target,
          notice,
          isMoot ? 'It is no longer open.' : `It waited for ${formatDuration(STALE_MS)}.`,
        );
        continue;
      }
      if (target.kind === 'slack' && tries++ > 0) await delay(SLACK_GAP_MS);
      failure = await send(runtime, target, notice, { decision, signal });
      if (failure) {
        if (!failure.isRejection || failure.retryAfter || rejected.set(notice, failure).size === MAX_REJECTED) break;
        continue;
      }
      await recordEnd(runtime, notice, target.name);
      this.#said.delete(target.name);
      this.#log('info', 'notice.sent', `Sent to ${target.name}: ${notice.type}.`, fieldsOf(target, notice));
      // It takes others, so it is these that it will not have. Kept, they would hold up its line for good.
      for (const [refused, { error }] of rejected) await this.#drop(target, refused, error);
      rejected.clear();
    }
    if (!failure || signal?.aborted) return;
    const state = backOff(await readTarget(store.db, target.name), failure, clock.now());
    await store.write(({ db }) => updateTarget(db, target.name, state));
    this.#complain(target.name, failure.error, state.retryAt);
  }

  async #drop(target: Target, notice: Waiting, reason: string): Promise<void> {
    await recordEnd(this.#runtime, notice, target.name, reason);
    const text = `Not sent to ${target.name}: ${notice.type}. ${reason}`;
    this.#log('info', 'notice.dropped', text, fieldsOf(target, notice));
  }

  #complain(target: string, error: string, retryAt?: number | null): void {
    if (this.#said.get(target) !== error)
      this.#log('warn', 'notice.waiting', `Notices are waiting for ${target}. ${error}`, {
        target,
        retry_at: isoTime(retryAt),
      });
    this.#said.set(target, error);
  }

  #mayGoOn(signal: AbortSignal | undefined): boolean {
    return !signal?.aborted && performance.now() < this.#stopAt;
  }
}

function fieldsOf({ name }: Target, { id, workflow, run }: Waiting): Parameters<Log>[3] {
  return { target: name, notice: id, workflow, run };
}
