import { once, setMaxListeners } from 'node:events';
import { latch } from '../../core/latch.ts';
import type { Log } from '../../core/log.ts';
import type { FeatureWork } from '../../runtime/feature/worker.ts';
import type { WorkerLoop } from '../../runtime/feature/worker-loop.ts';
import { lastValidSettings } from '../../runtime/settings.ts';
import type { App } from '../app.ts';
import { Bursts } from './bursts.ts';
import { pickUpRuns } from './pick-up.ts';
import { register, stayRegistered } from './register.ts';
import { runRequests } from './requests.ts';
import { pruneOldRuns } from './retention.ts';
import { Runner } from './runner.ts';
import { scanFiles } from './scan-files.ts';
import { clearLeftovers, resumeParked } from './staged-runs.ts';
import { fireTimers } from './timers.ts';

/** The longest delay that a Node timer takes. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface WorkerOptions {
  /** Stops it: it takes no more work, and its runs get `scheduler.drain` to finish. */
  signal: AbortSignal;
  /** Cuts that time short. */
  hurry?: AbortSignal | undefined;
  log: Log;
  /** Overrides `scheduler.max_runs`. */
  maxRuns?: number | undefined;
  /** Where this process serves HTTP, if it does. */
  address?: string;
}

export interface Worker {
  /** Says that this process has just queued a run or recorded an answer, so that it need not wait to be found. */
  nudge(): void;
  /** Like `nudge`, for a run whose sender waits only briefly for its reply. During a burst of these, no run starts. */
  noteDelivery(): void;
  /** How many runs it is carrying on now. */
  readonly active: number;
  /** Resolves when it has stopped and drained. Errors on the way are logged, and the work is tried again. */
  done: Promise<void>;
}

/** Does all that needs no caller, until the signal aborts. Any number of workers may share a store. */
export async function startWorker(app: App, { signal, hurry, log, maxRuns, address }: WorkerOptions): Promise<Worker> {
  // A worker outlives a bad edit to the settings, but does not start on one.
  app.settings();
  const settings = lastValidSettings(app);
  const limit = (): number => maxRuns ?? settings().worker.maxRuns;
  const id = await app.owners.self();
  const worker = { signal, log };
  // Each loop listens, and Node's warning about so many would land in the log.
  setMaxListeners(0, signal);

  const registration = { startedAt: app.clock.now(), address: address ?? null };
  // Before any loop begins, so that a store that takes no writes ends the process with its error.
  await register(app, registration);

  const nudged: WorkerLoop[] = [];
  const nudge = (): void => {
    for (const loop of nudged) loop.nudge();
  };
  const { queue } = app.store.backend;
  const onRoom = (run: string): void => {
    // A job queue would come back to it only after a pause, which a long line would pay for each run.
    if (queue) void runner.offerSuccessor(run);
    nudge();
  };
  // No run is taken until every feature has started. Until then a feature would treat the run as a command's.
  let haveFeaturesStarted = false;
  const { opened: startedUp, open: endStartUp } = latch();
  const bursts = new Bursts();
  const runner = new Runner(app, {
    log,
    maxRuns: () => (haveFeaturesStarted && !bursts.isHolding() ? limit() : 0),
    onRoom,
  });
  const pickUp = queue
    ? await (await import('./take-jobs.ts')).takeJobs(app, queue, runner, { limit: limit(), startedUp }, worker)
    : pickUpRuns(app, runner, worker);
  log('info', 'worker.started', `Working in ${app.project.root}.`, { worker: id, max_runs: limit() });

  const drained = new AbortController();
  const works: FeatureWork[] = [];
  try {
    for (const feature of app.features)
      if (feature.work)
        works.push(await feature.work(app, { ...worker, settings, nudge, drained: drained.signal, hurry }));
    haveFeaturesStarted = true;
  } finally {
    endStartUp();
  }
  const followers = works.flatMap((work) => work.followers ?? []);
  nudged.push(pickUp, ...followers);
  pickUp.nudge();
  const loops = [
    stayRegistered(app, worker, registration),
    pickUp,
    fireTimers(app, worker, nudge),
    scanFiles(app, worker, works),
    pruneOldRuns(app, worker),
    clearLeftovers(app, worker),
    resumeParked(app, worker),
    runRequests(app, worker),
    ...works.flatMap((work) => work.loops ?? []),
  ];

  const work = async (): Promise<void> => {
    if (!signal.aborted) await once(signal, 'abort');
    const cutOff = new AbortController();
    const timer = setTimeout(() => cutOff.abort(), Math.min(settings().worker.drainMs, MAX_TIMER_MS));
    if (hurry?.aborted) cutOff.abort();
    hurry?.addEventListener('abort', () => cutOff.abort());
    await Promise.all([runner.drain(cutOff.signal, signal.reason), ...loops.map(({ done }) => done)]);
    clearTimeout(timer);
    drained.abort();
    await Promise.all(followers.map(({ done }) => done));
    log('info', 'worker.stopped', 'Stopped.', { worker: id });
  };
  return {
    nudge,
    noteDelivery() {
      bursts.noteArrival();
      if (!bursts.isHolding()) pickUp.nudge();
    },
    get active() {
      return runner.active;
    },
    done: work(),
  };
}
