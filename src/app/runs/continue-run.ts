import { setTimeout as delay } from 'node:timers/promises';
import type { Decision } from '../../core/decisions/decision.ts';
import { isEnded } from '../../core/runs/run-events.ts';
import { listDecisions } from '../../host/store/records/decisions.ts';
import { firstWake } from '../../host/store/records/due.ts';
import type { DriveOptions, DriveResult } from '../../runtime/engine/active-run.ts';
import { WATCH_MS } from '../../runtime/engine/active-run.ts';
import { drive } from '../../runtime/engine/drive.ts';
import { tick } from '../../runtime/engine/due.ts';
import { readRun, release } from '../../runtime/engine/ownership.ts';
import { withFeatures } from '../../runtime/feature/feature.ts';
import { lastValidSettings } from '../../runtime/settings.ts';
import type { App } from '../app.ts';

export type { DriveResult };

export interface ContinueOptions extends DriveOptions {
  /** Called each time that the run parks and this process stays for it. */
  onStay?: (() => Promise<void>) | undefined;
  /**
   * What this process waits for once the run has parked. `brief timers` end within a minute, `timers` at any time, and
   * `answers` includes both.
   */
  waitFor: 'nothing' | 'brief timers' | 'timers' | 'answers';
  /**
   * Puts an open decision to a person. The signal aborts if the run moves without them.
   * Resolves false if they leave it for later.
   */
  ask?: ((decision: Decision, signal: AbortSignal) => Promise<boolean>) | undefined;
}

interface RootOptions extends ContinueOptions {
  /** Drives the runs that are next in line for a lock. It is called repeatedly while the run waits. */
  handOver?: () => Promise<void>;
}

/** Only a run that waits or uses a lock needs this. */
const loadHandover = (): Promise<typeof import('./lock-handover.ts')> => import('./lock-handover.ts');

/** Advances a run, and then lets features follow it up. */
export function continueRun(app: App, id: string, options: ContinueOptions): Promise<DriveResult> {
  return withFeatures(app, options.signal, () => withLockHandover(app, id, options, driveAndFollowUp));
}

/** Drives the top run of a run's family until it ends, or waits for something that the caller will not stay for. */
export function advance(app: App, id: string, options: ContinueOptions): Promise<DriveResult> {
  return withFeatures(app, options.signal, () => withLockHandover(app, id, options, driveRoot));
}

/** Drives a run. If the run has released a lock or waits for one, this also drives the runs that are next in line. */
async function withLockHandover(
  app: App,
  id: string,
  options: ContinueOptions,
  driver: typeof driveRoot,
): Promise<DriveResult> {
  const { root } = await readRun(app.store, id);
  const { signal } = options;
  const parked = new Set<string>();
  let hasFreedLock = false;
  const handOver = async (): Promise<void> => {
    if (!hasFreedLock && !(await (await loadHandover()).waitsForLock(app, root))) return;
    hasFreedLock = false;
    for (const other of await carryOnLockHolders(app, root, signal)) parked.add(other);
  };
  const result = await driver(app, root, {
    ...options,
    handOver,
    onEvent(run, event) {
      hasFreedLock ||= event.type === 'lock.released';
      options.onEvent?.(run, event);
    },
  });
  if (hasFreedLock || result === 'waiting') await handOver();
  parked.delete(root);
  await Promise.all([...parked].map((other) => stayFor(app, other, options)));
  return result;
}

/**
 * Waits for another run that this process has driven and that now waits for a time, since no other process will wake
 * it.
 */
async function stayFor(app: App, root: string, { waitFor, signal }: ContinueOptions): Promise<void> {
  const { wakesSoon, willGoOnByItself } = await loadHandover();
  const hasEnded = async (): Promise<boolean> => isEnded((await readRun(app.store, root)).status);
  if (signal?.aborted || (await hasEnded()) || !(await willGoOnByItself(app, root))) return;
  // A caller that would not stay for its own run must not be kept for hours by another's.
  const limit = waitFor === 'timers' || waitFor === 'answers' ? 'timers' : 'brief timers';
  if (limit === 'timers' || (await wakesSoon(app, root))) {
    app.warn(`Staying for ${root}, which waits for a time.`);
    await withLockHandover(app, root, { waitFor: limit, signal }, driveAndFollowUp);
  }
  if (!(await hasEnded()) && (await firstWake(app.store.db, root)) !== undefined)
    app.warn(`${root} waits for a time. To go on then, it needs a worker or "countersign resume ${root}".`);
}

async function driveAndFollowUp(app: App, root: string, options: RootOptions): Promise<DriveResult> {
  const result = await driveRoot(app, root, options);
  if (result === 'ended' || result === 'waiting')
    for (const feature of app.features) await feature.afterRun?.(app, root, options.signal);
  return result;
}

/** Carries on the parked runs that have been given a lock, if there is no worker to do so. Returns those that park again. */
async function carryOnLockHolders(app: App, own: string, signal: AbortSignal | undefined): Promise<Set<string>> {
  const { findUnattendedHolder } = await loadHandover();
  const [stuck, parked] = [new Set<string>(), new Set<string>()];
  while (!signal?.aborted) {
    const root = await findUnattendedHolder(app, stuck);
    if (!root) break;
    if (root !== own) app.warn(`Continuing ${root}, which has its lock now and has no process.`);
    const result = await driveAndFollowUp(app, root, { waitFor: 'nothing', signal });
    if (result === 'interrupted' || result === 'owned_elsewhere') stuck.add(root);
    if (result === 'waiting') parked.add(root);
  }
  return parked;
}

async function driveRoot(app: App, root: string, options: RootOptions): Promise<DriveResult> {
  // A mistake in an edit of the settings must not interrupt the steps that are running.
  const runtime = { ...app, settings: lastValidSettings(app) };
  const postponed = new Set<string>();
  for (;;) {
    const result = await drive(runtime, root, options);
    if (result !== 'owned_elsewhere') for (const feature of app.features) await feature.doDueWork?.(app);
    if (result === 'owned_elsewhere' && options.waitFor === 'answers' && !options.signal?.aborted) {
      await delay(WATCH_MS);
      continue;
    }
    if (result !== 'waiting') return result;
    const hasChanged = await waitForChange(app, root, options, postponed);
    if (!hasChanged && (await release(app, root))) return options.signal?.aborted ? 'interrupted' : 'waiting';
  }
}

/** Waits for the run to move, if it is worth waiting. False if the caller should leave it parked. */
async function waitForChange(
  app: App,
  root: string,
  { waitFor, ask, signal, onStay, handOver }: RootOptions,
  postponed: Set<string>,
): Promise<boolean> {
  if (waitFor === 'nothing' || signal?.aborted) return false;
  const { wakesSoon, willGoOnByItself } = await loadHandover();
  const open = (await listDecisions(app.store.db, { root, status: 'open' })).filter(({ path }) => path !== null);
  const isAsking = ask !== undefined && open.length > 0;
  // A lock's holder may come to wait for a person at any time, so this is asked again for as long as the run waits.
  const isWorthStaying = async (): Promise<boolean> => {
    if (isAsking) return true;
    await handOver?.();
    if (waitFor === 'brief timers') return wakesSoon(app, root);
    return waitFor === 'answers' || willGoOnByItself(app, root);
  };
  if (!(await isWorthStaying())) return false;
  if (!isAsking) await onStay?.();
  if (signal?.aborted) return false;

  const over = new AbortController();
  const stop = (): void => over.abort();
  signal?.addEventListener('abort', stop);
  const moved = untilNotWaiting(app, root, isWorthStaying, over.signal).finally(stop);
  // A failure is thrown where `moved` is awaited below, after any open prompt has been closed.
  moved.catch(() => {});
  try {
    if (!isAsking) return await moved;
    let answered = false;
    for (const decision of open.filter(({ id }) => !postponed.has(id))) {
      answered = await ask(decision, over.signal);
      if (answered || over.signal.aborted) break;
      postponed.add(decision.id);
    }
    if (answered || waitFor !== 'answers') stop();
    return (await moved) || answered;
  } finally {
    stop();
    signal?.removeEventListener('abort', stop);
  }
}

async function untilNotWaiting(
  app: App,
  root: string,
  isWorthStaying: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<boolean> {
  while (!signal.aborted) {
    await tick(app);
    if ((await readRun(app.store, root)).status !== 'waiting') return true;
    if (!(await isWorthStaying())) return false;
    await delay(WATCH_MS, undefined, { signal }).catch(() => {});
  }
  return false;
}
