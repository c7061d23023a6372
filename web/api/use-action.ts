import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import { cache, isImmutable } from './cache.ts';
import { ApiError, post } from './client.ts';
import { forgetKey, keyFor, unconfirmedKey } from './unconfirmed-key.ts';

const RESENDS = 2;
const RESEND_MS = 400;

interface Attempt {
  url: string;
  key: string;
  /** What was last sent, by the JSON of the body that it was completed from. Sending it again needs no new signature. */
  sent?: { given: string; body: Promise<object> };
}

/**
 * Sends a POST and then refetches the page. It does so after an error too, which often means that the page was stale.
 * Until the server's reply has come, every try has the same key, so a second tap, a lost reply or a reload cannot act twice.
 * `complete` adds to the body before it is sent.
 */
export function useAction<Result, Body extends object = object>(
  url: string,
  then?: (result: Result) => void,
  complete?: (body: Body) => Promise<object>,
): UseMutationResult<Result, Error, Body> {
  const unconfirmed = useRef<Attempt>(undefined);
  // A button that has come to stand for another action starts afresh, even if it later returns to this one.
  if (unconfirmed.current && unconfirmed.current.url !== url) {
    forgetKey(unconfirmed.current.url);
    unconfirmed.current = undefined;
  }
  return useMutation({
    async mutationFn(body: Body) {
      unconfirmed.current ??= { url, key: keyFor(url) };
      const attempt = unconfirmed.current;
      const given = JSON.stringify(body);
      if (attempt.sent?.given !== given) attempt.sent = { given, body: complete?.(body) ?? Promise.resolve(body) };
      const completed = await attempt.sent.body.catch((error) => {
        delete attempt.sent;
        throw error;
      });
      return post<Result>(url, completed, attempt.key);
    },
    // A status of 500 or 503 is the server's own report of a fault, which sending again would not mend.
    retry: (count, error) => count < RESENDS && error instanceof ApiError && [0, 502, 504].includes(error.status),
    retryDelay: RESEND_MS,
    onSuccess: (result) => then?.(result),
    async onSettled(_, error) {
      if (!isUnconfirmed(error)) {
        forgetKey(unconfirmed.current?.url ?? url);
        unconfirmed.current = undefined;
      }
      await cache.invalidateQueries({ predicate: (query) => !isImmutable(query) });
    },
  });
}

export function isUnconfirmed(error: Error | null): boolean {
  return error instanceof ApiError && error.isUnconfirmed;
}

/** The error to show for a try that got no reply before the page was reloaded or left, if there was one. */
export function unansweredTry(url: string): ApiError | null {
  return unconfirmedKey(url) ? new ApiError(0, 'An earlier try got no reply.') : null;
}
