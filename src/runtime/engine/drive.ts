import { setMaxListeners } from 'node:events';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { CountersignError, messageOf, NoSandbox, StepError } from '../../core/errors.ts';
import type { Event, Head } from '../../core/journal/events.ts';

import { runStream } from '../../core/journal/streams.ts';
import type { Command } from '../../core/next/command.ts';
import { next } from '../../core/next/next.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import type { RunCreated } from '../../core/runs/run-events.ts';
import { type ClockReading, readClock } from '../../core/time/clock.ts';
import { diskFull, isDiskFull, releaseReserve } from '../../host/disk/disk.ts';
import { endProcesses, ProcessesLeft } from '../../host/process/end-processes.ts';
import { usesSignalLinks } from '../../host/project/workflows/snapshot.ts';
import { runAttempt } from '../attempt/attempt.ts';
import { removeCheckouts } from '../checkout/lifetime.ts';
import { admit, settleOwnFolder } from '../preflight/admit.ts';
import type { Purpose } from '../purposes/purpose.ts';
import type { Runtime } from '../runtime.ts';
import { afterRecording, beforeRecording } from '../waiting/around-events.ts';
import { ActiveRun, type DriveOptions, type DriveResult, type Stopping, WATCH_MS } from './active-run.ts';
import { conclusionOf } from './commands/conclusion.ts';
import { tick } from './due.ts';
import { Ledger, OwnershipLost } from './ledger.ts';
import { takeOwnership } from './ownership.ts';
import { keepParked, type Replayed, replay, resumeParked } from './replay.ts';

/** The store counts as unreachable once a poll has stayed unanswered for this many intervals of `WATCH_MS`. */
const MAX_OVERDUE_WATCHES = 80;
/** A run waits in its process for a retry delay up to this length. For a longer one it parks. */
const MAX_SLEEP_MS = 60_000;
/** Commit once this many events are staged, because steps that start no process never yield to the event loop. */
const MAX_BACKLOG = 500;
/**
 * These events would be wrong after an answer or a cancellation that the owner has not yet seen, so they are recorded
 * only if no other process has written.
 */
const GUARDED = new Set<Event['type']>(['decision.withdrawn', 'turn.ended', 'wait.ended', 'run.finished']);

type Work = Extract<Command, { visit: unknown }>;

/** Takes ownership of a run, and executes it until it ends, waits or is interrupted. */
export async function drive(runtime: Runtime, id: string, options: DriveOptions = {}): Promise<DriveResult> {
  if (runtime.driving.has(id)) return 'owned_elsewhere';
  runtime.driving.add(id);
  try {
    const claimed = await takeOwnership(runtime, id);
    if (claimed === 'ended' || claimed === 'owned_elsewhere') return claimed;
    const replayed = await load(runtime, id, options);
    if (typeof replayed === 'string') return replayed;
    const driver = new Driver(runtime, replayed, await runtime.purpose(replayed.state.created.purpose), options);
    const result = await driver.drive(claimed === 'taken_over');
    const head = result === 'waiting' ? driver.head : undefined;
    if (head) keepParked(runtime, { ...replayed, ...head });
    return result;
  } finally {
    runtime.driving.delete(id);
  }
}

/** The state of an owned run. Returns a `DriveResult` if the run should not be driven now. */
async function load(runtime: Runtime, id: string, options: DriveOptions): Promise<Replayed | DriveResult> {
  const parked = await resumeParked(runtime, id);
  if (parked) {
    if (!isSideRun(parked.state.created)) await settleOwnFolder(runtime, parked.state.workflow.name, options.signal);
    return parked;
  }
  const events = await runtime.store.events(runStream(id));
  const ready = isSideRun(events[0] as RunCreated)
    ? { events, snapshot: options.snapshot }
    : await admit(runtime, events, options);
  return typeof ready === 'string' ? ready : replay(runtime, ready.events, ready.snapshot);
}

class Driver {
  readonly #run: ActiveRun;
  readonly #signal: AbortSignal | undefined;
  /** The commands in flight, by the path of their visit. */
  readonly #busy = new Map<string, { controller: AbortController; done: Promise<void> }>();
  /** Aborts the child runs when this run stops for any reason. */
  readonly #halt = new AbortController();
  #failure: { error: unknown } | undefined;
  #wake: () => void = () => {};

  constructor(runtime: Runtime, { state, seq, snapshot, evidence }: Replayed, purpose: Purpose, options: DriveOptions) {
    const ledger = new Ledger(runtime, state, seq, {
      masker: () => this.#run.journalMasker(),
      onStaged: (event) => purpose.onStaged?.(this.#run, event),
      onEvents: (durable) => {
        for (const event of durable) options.onEvent?.(state, event);
      },
      onOtherWrite: () => this.#onOtherWrite(),
      onError: (error) => this.#fail(error),
    });
    this.#signal = options.signal;
    // Each child that runs in parallel listens to this signal, and Node prints a warning past ten listeners.
    setMaxListeners(0, this.#halt.signal);
    this.#run = new ActiveRun(runtime, ledger, snapshot, purpose, (other, more) =>
      drive(runtime, other, { signal: this.#halt.signal, onEvent: options.onEvent, ...more }),
    );
    this.#run.parent = options.parent;
    options.parent?.run.children.set(options.parent.visit.path, this.#run);
    this.#run.outputs = evidence;
  }

  get head(): Head | undefined {
    return this.#run.ledger.head;
  }

  async drive(ownerDied: boolean): Promise<DriveResult> {
    const wake = (): void => this.#wake();
    const stopWatching = this.#watch();
    this.#signal?.addEventListener('abort', wake);
    try {
      const { runtime, snapshot, state } = this.#run;
      if (usesSignalLinks(snapshot)) {
        const { signalLinks } = await import('../waiting/signal-links.ts');
        this.#run.useSignalLinks(await signalLinks(runtime, state.created));
      }
      if (ownerDied || state.visits.size > 0) await (await import('./recover.ts')).recover(this.#run, ownerDied);
      const result = await this.#loop();
      if (result) return result;
    } catch (error) {
      // Here, `ProcessesLeft` means that an earlier owner's attempt is still running. The run must not continue
      // alongside it.
      const isLeft = error instanceof ProcessesLeft;
      this.#fail(isLeft ? new CountersignError('host', error.message, { code: 'processes_left' }) : error);
    } finally {
      stopWatching();
      this.#signal?.removeEventListener('abort', wake);
      await this.#stopAll();
      await this.#endBackground().catch((error) => this.#fail(error));
    }
    return this.#interrupt();
  }

  /**
   * Polls for timers and for other processes' events. If the store stops answering, this fails the run, so that its
   * steps are asked to stop before their lease expires.
   */
  #watch(): () => void {
    const { runtime, ledger, shells } = this.#run;
    let overdue = 0;
    let isOver = false;
    const confirmOwnership = async (): Promise<void> => {
      const askedAt = performance.now();
      await ledger.commit();
      shells.renewLease(askedAt);
    };
    const timer = setInterval(() => {
      if (overdue === MAX_OVERDUE_WATCHES)
        this.#fail(new CountersignError('host', 'The store has stopped answering.', { code: 'store_unreachable' }));
      if (overdue++ > 0) return;
      tick(runtime)
        // A slow tick can outlast this driver, whose ledger must then write no more.
        .then(() => (isOver ? undefined : confirmOwnership()))
        .catch((error) => this.#fail(error))
        .finally(() => {
          overdue = 0;
        });
    }, WATCH_MS);
    return () => {
      isOver = true;
      clearInterval(timer);
    };
  }

  /** Resolves to undefined if the run was interrupted. */
  async #loop(): Promise<DriveResult | undefined> {
    const { ledger, state, runtime } = this.#run;
    const isAttached = (agent: string): boolean => this.#run.isAttached(agent);
    while (!this.#failure && !this.#signal?.aborted && !state.finished) {
      const { otherWrites } = ledger;
      const now = runtime.clock.now();
      const { isBlockedByParent } = this.#run;
      let reading: ClockReading | undefined;
      const commands = next(state, {
        now,
        readClock: () => (reading ??= readClock(runtime.clock)),
        evidence: this.#run.outputs,
        busy: this.#busy,
        isAttached,
        isBlockedByParent,
      });
      const events = commands.flatMap((command) => (command.type === 'record' ? [command.event] : []));
      const [first] = commands;
      if (events.length > 0) {
        // These events may change what should happen next, so the other commands are dropped and `next` is called
        // again.
        await this.#record(events, otherWrites);
      } else if (first?.type === 'conclude') {
        const conclusion = await conclusionOf(this.#run, first.exit);
        if (conclusion) await ledger.commitIfNoOtherWrites({ type: 'run.concluded', ...conclusion }, otherWrites);
      } else {
        for (const command of commands) if ('visit' in command) this.#launch(command);
        const until = Math.min(...commands.map((command) => (command.type === 'sleep' ? command.until : Infinity)));
        const isBrief = commands.some((it) => it.type === 'sleep' && !it.parks && it.until - now <= MAX_SLEEP_MS);
        if (this.#busy.size > 0 || isBrief) await this.#sleep(until - now);
        else if (await this.#park(until, otherWrites)) return 'waiting';
      }
    }
    return state.finished ? 'ended' : undefined;
  }

  async #record(events: Event[], otherWrites: number): Promise<void> {
    const { ledger } = this.#run;
    await beforeRecording(this.#run, events);
    for (const event of events.filter(({ type }) => !GUARDED.has(type))) ledger.stage(event);
    const guarded = events.find(({ type }) => GUARDED.has(type));
    if (guarded?.type === 'run.finished') await this.#endBackground();
    if (guarded?.type === 'run.finished' && guarded.status === 'succeeded') await removeCheckouts(this.#run);
    if (guarded) await ledger.commitIfNoOtherWrites(guarded, otherWrites);
    else if (ledger.backlog >= MAX_BACKLOG) await ledger.commit().then(() => yieldTurn());
    await afterRecording(this.#run, events);
  }

  async #park(until: number, otherWrites: number): Promise<boolean> {
    await this.#endBackground();
    return this.#run.ledger.commitIfNoOtherWrites(
      { type: 'run.waiting', until: until < Infinity ? until : null },
      otherWrites,
    );
  }

  /**
   * Kills background processes. This must happen before the run is recorded as ended or parked, because nobody would
   * clean up after a crash later on.
   */
  async #endBackground(): Promise<void> {
    const { runtime, background, shells, id } = this.#run;
    const targets = { groups: background.splice(0), folder: runtime.evidence.path(id) };
    try {
      if (targets.groups.length > 0) await endProcesses(targets);
    } catch (error) {
      // The step that started these processes succeeded, so this is only a warning.
      if (!(error instanceof ProcessesLeft)) throw error;
      runtime.warn(`${id}: ${error.message}`);
    } finally {
      await shells.close();
    }
  }

  #launch(command: Work): void {
    const run = this.#run;
    const { path } = command.visit;
    const controller = new AbortController();
    const done = execute(run, command, controller.signal)
      .catch((error) => {
        if (!(error instanceof StepError)) throw error;
        const cause = error instanceof NoSandbox ? 'no_sandbox' : undefined;
        run.ledger.stage({ type: 'step.refused', path, error: error.message, cause });
      })
      .catch((error) => this.#fail(error))
      .finally(() => {
        this.#busy.delete(path);
        this.#wake();
      });
    this.#busy.set(path, { controller, done });
  }

  /** Sleeps until something happens. A timed wait wakes at every poll, in case the system clock has changed. */
  #sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = ms < Infinity ? setTimeout(resolve, Math.min(ms, WATCH_MS)) : undefined;
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #onOtherWrite(): void {
    const { cancel, conclusion } = this.#run.state;
    if (conclusion ? cancel?.includesCleanup : cancel) this.#abortAll('cancelled');
    this.#wake();
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#wake();
  }

  #abortAll(reason: Stopping): void {
    for (const { controller } of this.#busy.values()) controller.abort(reason);
  }

  async #stopAll(): Promise<void> {
    if (isDiskFull(this.#failure?.error)) releaseReserve(this.#run.runtime.project.storeDir);
    this.#abortAll('interrupted');
    this.#halt.abort(this.#signal?.reason);
    await Promise.all([...this.#busy.values()].map(({ done }) => done));
  }

  /**
   * Records why the run was interrupted, which leaves it queued. Then rethrows the cause, unless it was a signal or a
   * full disk.
   */
  async #interrupt(): Promise<DriveResult> {
    const { ledger } = this.#run;
    const error = this.#failure?.error;
    if (error instanceof OwnershipLost) return 'owned_elsewhere';
    const cause = isDiskFull(error) ? diskFull() : error;
    const signalled =
      typeof this.#signal?.reason === 'string' ? `Interrupted by ${this.#signal.reason}.` : 'Interrupted.';
    ledger.stage({ type: 'run.interrupted', reason: this.#failure ? messageOf(cause) : signalled });
    await ledger.commit().catch((unrecorded) => {
      throw cause ?? unrecorded;
    });
    if (this.#failure && (!isDiskFull(error) || ledger.state.created.ancestors.length > 0)) throw cause;
    return 'interrupted';
  }
}

async function execute(run: ActiveRun, command: Work, signal: AbortSignal): Promise<void> {
  const { standIn } = run.purpose;
  if (standIn && (command.type === 'attempt' || command.type === 'child') && (await standIn(run, command.visit)))
    return;
  switch (command.type) {
    case 'attempt':
      return runAttempt(run, command.visit, signal);
    case 'child':
      return (await import('./commands/child.ts')).runChild(run, command, signal);
    case 'commit':
      return (await import('../checkout/commit.ts')).commitApproved(run, command.gate);
    case 'ask':
      return (await import('./commands/gates.ts')).askGate(run, command.visit);
  }
}
