import { useLocation, useSearch } from 'wouter';
import { withQuery } from '../api/client.ts';

type Changes = Record<string, string | number | null>;

export interface Params {
  get(name: string): string;
  /** This page's address, with the given query parameters changed. */
  href(changes: Changes): string;
  set(changes: Changes): void;
}

/** A page keeps its filters and tabs in the query string, so that each view can be linked to. */
export function useParams(): Params {
  // This call only subscribes to changes. Its result is not used, because the router has already decoded it once.
  useSearch();
  const [, navigate] = useLocation();
  const href = (changes: Changes): string => withQuery(location.pathname + location.search, changes);
  return {
    get: (name) => new URLSearchParams(location.search).get(name) ?? '',
    href,
    set: (changes) => navigate(href(changes), { replace: true }),
  };
}
