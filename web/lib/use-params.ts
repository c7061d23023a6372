import { useLocation, useSearch } from 'wouter';
import { withQuery } from '../api/client.ts';

type Changes = Record<string, string | number | null>;

export interface Params {
  get(name: string): string;
  /** This page's address with some of them changed. */
  href(changes: Changes): string;
  set(changes: Changes): void;
}

/** What a page is showing lives in its address, so that each view can be linked to. */
export function useParams(): Params {
  // The router's own copy of the query is decoded once too often.
  useSearch();
  const [, navigate] = useLocation();
  const href = (changes: Changes): string => withQuery(location.pathname + location.search, changes);
  return {
    get: (name) => new URLSearchParams(location.search).get(name) ?? '',
    href,
    set: (changes) => navigate(href(changes), { replace: true }),
  };
}
