import { messageOf } from '../../core/errors.ts';
import type { Log } from '../../core/log.ts';
import { explainHostError } from '../../host/explain-error.ts';
import { stackOf } from '../../host/stack-trace.ts';

/** How often a worker looks for what other processes have written. No gate's timer is shorter than twice this. */
export const POLL_MS = 500;
const AFTER_ERROR_MS = 2000;

/** What all the duties of one worker share. The signal stops them. */
export interface WorkerContext {
  signal: AbortSignal;
  log: Log;
}

export interface WorkerLoop {
  /** Does the work now, or again as soon as the round in progress is over. */
  nudge(): void;
  /** Resolves once the signal has aborted and the last round is over. It never rejects. */
  done: Promise<void>;
}

/** Repeats some work, which says how many milliseconds may pass before its next round. A lasting error is logged once. */
export function startLoop(
  name: string,
  { signal, log }: WorkerContext,
  work: () => Promise<number>,
): WorkerLoop & { isHealthy(): boolean } {
  let isHealthy = false;
  let isNudged = false;
  let wake = (): void => {};
  const nudge = (): void => {
    isNudged = true;
    wake();
  };
  const repeat = async (): Promise<void> => {
    let lastError: string | undefined;
    while (!signal.aborted) {
      isNudged = false;
      let pause = AFTER_ERROR_MS;
      try {
        pause = await work();
        lastError = undefined;
      } catch (error) {
        if (messageOf(error) !== lastError) logError(log, `${name}.error`, error);
        lastError = messageOf(error);
      }
      isHealthy = lastError === undefined;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, isNudged ? 0 : alignToPoll(pause));
        wake = () => {
          clearTimeout(timer);
          setImmediate(resolve);
        };
      });
      wake = () => {};
    }
  };
  signal.addEventListener('abort', nudge, { once: true });
  return { nudge, isHealthy: () => isHealthy, done: Promise.resolve().then(repeat) };
}

/** Duties that only poll do so together, since waking the process costs more than what they then do. */
function alignToPoll(pause: number): number {
  return pause < POLL_MS ? Math.max(0, pause) : Math.ceil(pause - ((performance.now() + 2) % POLL_MS)) + 2;
}

export function logError(log: Log, event: string, error: unknown, fields: Parameters<Log>[3] = {}): void {
  const known = explainHostError(error);
  const more = known ? { code: known.code, hint: known.hint } : { stack: stackOf(error) };
  log('error', event, messageOf(known ?? error), { ...fields, ...more });
}
