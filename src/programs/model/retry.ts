import { setTimeout as delay } from 'node:timers/promises';
import { APICallError, type LanguageModelMiddleware } from 'ai';
import { diagnose } from './diagnose.ts';

/** Before the first reply, ending the turn loses nothing, and the engine waits out a limit at no cost to the timeout. */
const AT_FIRST = { pausesMs: [250, 750], longestMs: 2000 };
const UNDER_WAY = { pausesMs: [2000, 4000], longestMs: 60_000 };
/** A call that took this long to fail met a server that does not answer. */
const STALLED_MS = 60_000;

/** Makes a call again if it failed for a passing reason. The SDK would do so even when told to stay away for hours. */
export function retrying(): LanguageModelMiddleware {
  let patience = AT_FIRST;
  return {
    specificationVersion: 'v3',
    async wrapStream({ doStream, params }) {
      for (let failures = 0; ; failures++) {
        const began = performance.now();
        try {
          const result = await doStream();
          patience = UNDER_WAY;
          return result;
        } catch (error) {
          const pause = patience.pausesMs[failures];
          const mayPass = APICallError.isInstance(error) && error.isRetryable && performance.now() - began < STALLED_MS;
          if (!mayPass || pause === undefined) throw error;
          const wait = diagnose(error).retryAfterMs ?? pause;
          if (wait > patience.longestMs) throw error;
          await delay(wait, undefined, { signal: params.abortSignal });
        }
      }
    },
  };
}
