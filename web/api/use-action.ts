import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { cache, isImmutable } from './cache.ts';
import { post } from './client.ts';

/**
 * Sends a POST and then refetches the page. It does so after an error too, which often means that the page was stale.
 * `complete` adds to the body before it is sent.
 */
export function useAction<Result, Body extends object = object>(
  url: string,
  then?: (result: Result) => void,
  complete?: (body: Body) => Promise<object>,
): UseMutationResult<Result, Error, Body> {
  return useMutation({
    mutationFn: async (body: Body) => post<Result>(url, complete ? await complete(body) : body),
    onSuccess: (result) => then?.(result),
    onSettled: () => cache.invalidateQueries({ predicate: (query) => !isImmutable(query) }),
  });
}
