import { CountersignError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import {
  excerptAround,
  foldForSearch,
  type SearchedValues,
  searchedValues,
  searchTerms,
} from '../../core/runs/search.ts';
import { count, truncate } from '../../core/text/words.ts';
import { parseDuration } from '../../core/time/duration.ts';
import { firstEventWith, type RunSearch } from '../../host/store/lists/run-search.ts';
import type { App } from '../app.ts';

/** A search as a person types it. */
export interface SearchRequest {
  q?: string | undefined;
  from?: string | undefined;
  to?: string | undefined;
}

/** Where a search found its text in a run. */
export interface MatchView extends Pick<SearchedValues, 'kind' | 'path'> {
  text: string;
}

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?))?$/;

export function readSearch({ clock }: App, { q = '', from, to }: SearchRequest): RunSearch {
  if (q.length > LIMITS.searchCharacters)
    throw new CountersignError('usage', `The search is longer than ${count(LIMITS.searchCharacters, 'character')}.`, {
      hint: 'Search for a part of it.',
    });
  return {
    terms: searchTerms(q),
    from: from ? readTime(from, '00:00', clock.now()) : undefined,
    to: to ? readTime(to, '23:59:59.999', clock.now()) : undefined,
  };
}

/** A date or a time with no offset is in this machine's zone. A duration counts back from now. */
function readTime(text: string, timeOfDate: string, now: number): number {
  const ago = parseDuration(text);
  if (ago !== undefined) return now - ago;
  const [, day, time = timeOfDate] = TIME.exec(text.trim()) ?? [];
  const moment = Date.parse(`${day}T${time}`);
  // `Date` reads the 30th of February as a day in March.
  if (day && !Number.isNaN(moment) && new Date(day).toISOString().startsWith(day)) return moment;
  throw new CountersignError('usage', `"${truncate(text, 60)}" is not a date or a time.`, {
    hint: 'Write one such as 2026-03-01 or 2026-03-01T07:00Z, or a time ago such as 7d.',
  });
}

/** Null if only the run's id or its workflow's name matched. */
export async function matchIn({ store }: App, run: string, { terms }: RunSearch): Promise<MatchView | null> {
  for (const term of terms.toSorted((a, b) => b.length - a.length)) {
    const event = await firstEventWith(store.db, run, term);
    const values = event && searchedValues(event);
    const index = values?.lines.findIndex((line) => foldForSearch(line).includes(term)) ?? -1;
    const line = values?.lines[index];
    if (!values || line === undefined) continue;
    const { kind, path } = values;
    return { kind, path: kind === 'item' ? `${path}[${index}]` : path, text: excerptAround(line, term) };
  }
  return null;
}
