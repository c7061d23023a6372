import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../../core/errors.ts';
import type { Log } from '../../../core/log.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { backOff, isBackingOff } from '../model/back-off.ts';
import { NOTICE_LIMITS } from '../model/limits.ts';
import { isAboutDecisions } from '../model/notice.ts';
import type { Target } from '../model/settings.ts';
import { type QueuedNotice, queuedFor, readTarget, updateTarget } from '../store.ts';
import { type Failure, send } from '../targets/send.ts';
import { SLACK_GAP_MS } from '../targets/slack.ts';
import { decisionsFor } from './audience.ts';
import { openDecisionsOf, passOver, recordDelivery, removeFinished } from './outbox.ts';

const STALE_MS = NOTICE_LIMITS.noticeWaitDays * 86_400_000;
/** How long a process that is exiting keeps starting new deliveries. */
const FINISH_MS = 10_000;

/**
 * Delivers the notices in the outbox. Each target gets its notices in order, from one process at a time. If a process
 * dies after a delivery and before recording it, the notice is sent again.
 */
export class NoticeSender {
  readonly #runtime: Runtime;
  readonly #log: Log;
  readonly #deliveries = new Map<string, Promise<void>>();
  /** The last error that was logged for each target, so that repeats are not logged. */
  readonly #lastErrors = new Map<string, string>();
  #stopAt = Infinity;

  constructor(runtime: Runtime, log: Log) {
    this.#runtime = runtime;
    this.#log = log;
  }

  /** Starts delivering to each target that has notices and is not backing off. It does not wait for the deliveries. */
  async start(signal?: AbortSignal): Promise<void> {
    this.#stopAt = Infinity;
    const targets = this.#runtime.settings().notify;
    await this.#removeFinished();
    for (const target of targets.filter(({ name }) => !this.#deliveries.has(name))) {
      const delivery = this.#deliverTo(target, signal)
        .catch((error) => this.#logFailure(target.name, messageOf(error)))
        .finally(() => this.#deliveries.delete(target.name));
      this.#deliveries.set(target.name, delivery);
    }
  }

  /** Delivers what it can within `FINISH_MS`. The rest stays in the outbox for another process. */
  async finish(signal?: AbortSignal): Promise<void> {
    await this.start(signal);
    this.#stopAt = performance.now() + FINISH_MS;
    await Promise.all(this.#deliveries.values());
    await this.#removeFinished();
  }

  #removeFinished(): Promise<void> {
    const { notify } = this.#runtime.settings();
    return removeFinished(
      this.#runtime,
      notify.map(({ name }) => name),
    );
  }

  async #deliverTo(target: Target, signal: AbortSignal | undefined): Promise<void> {
    const { store } = this.#runtime;
    // Check again after unlocking the target. A process that found it locked has left its notice for this one to send.
    while (this.#shouldContinue(signal) && (await queuedFor(store.db, target.name, 1)).length > 0) {
      if (!(await this.#lockTarget(target.name))) return;
      try {
        await this.#sendAll(target, signal);
      } finally {
        await store.write(({ db }) => updateTarget(db, target.name, { sender: null }));
      }
    }
  }

  async #lockTarget(name: string): Promise<boolean> {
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
    const rejected = new Map<QueuedNotice, Failure>();
    let failure: Failure | undefined;
    for (let tries = 0; this.#shouldContinue(signal); ) {
      const notice = (await queuedFor(store.db, target.name, rejected.size + 1))[rejected.size];
      if (!notice) break;
      const open = await openDecisionsOf(store, notice);
      const decisions = await decisionsFor(runtime, target, notice, open);
      if (!decisions) {
        await passOver(runtime, notice, target.name, open);
        continue;
      }
      const isObsolete = isAboutDecisions(notice) && decisions.length === 0;
      if (isObsolete || (decisions.length === 0 && clock.now() - notice.raisedAt > STALE_MS)) {
        await this.#drop(
          target,
          notice,
          isObsolete ? 'It is no longer open.' : `It waited for ${formatDuration(STALE_MS)}.`,
        );
        continue;
      }
      if (target.kind === 'slack' && tries++ > 0) await delay(SLACK_GAP_MS);
      failure = await send(runtime, target, notice, { decisions, signal });
      if (failure) {
        if (
          !failure.isRejection ||
          failure.retryAfter ||
          rejected.set(notice, failure).size === NOTICE_LIMITS.rejectedNotices
        )
          break;
        continue;
      }
      await recordDelivery(runtime, notice, target.name);
      this.#lastErrors.delete(target.name);
      this.#log('info', 'notice.sent', `Sent to ${target.name}: ${notice.type}.`, fieldsOf(target, notice));
      // The target accepted this notice, so the fault lies in those that it rejected. Drop them, or they would block
      // its queue for ever.
      for (const [refused, { error }] of rejected) await this.#drop(target, refused, error);
      rejected.clear();
    }
    if (!failure || signal?.aborted) return;
    const state = backOff(await readTarget(store.db, target.name), failure, clock.now());
    await store.write(({ db }) => updateTarget(db, target.name, state));
    this.#logFailure(target.name, failure.error, state.retryAt);
  }

  async #drop(target: Target, notice: QueuedNotice, reason: string): Promise<void> {
    await recordDelivery(this.#runtime, notice, target.name, reason);
    const text = `Not sent to ${target.name}: ${notice.type}. ${reason}`;
    this.#log('info', 'notice.dropped', text, fieldsOf(target, notice));
  }

  #logFailure(target: string, error: string, retryAt?: number | null): void {
    if (this.#lastErrors.get(target) !== error)
      this.#log('warn', 'notice.waiting', `Notices are waiting for ${target}. ${error}`, {
        target,
        retry_at: isoTime(retryAt),
      });
    this.#lastErrors.set(target, error);
  }

  #shouldContinue(signal: AbortSignal | undefined): boolean {
    return !signal?.aborted && performance.now() < this.#stopAt;
  }
}

function fieldsOf({ name }: Target, { id, workflow, run }: QueuedNotice): Parameters<Log>[3] {
  return { target: name, notice: id, workflow, run };
}
