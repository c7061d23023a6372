import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import { cache, isSealed } from './cache.ts';
import { post } from './client.ts';

/** A POST, after which the page is read again: a refusal, too, often means that it was out of date. */
export function useAction<Result, Body extends object = object>(
  url: string,
  then?: (result: Result) => void,
): UseMutationResult<Result, Error, Body> {
  return useMutation({
    mutationFn: (body: Body) => post<Result>(url, body),
    onSuccess: (result) => then?.(result),
    onSettled: () => cache.invalidateQueries({ predicate: (query) => !isSealed(query) }),
  });
}
