import { CountersignError } from '../../core/errors.ts';
import { isSideRun } from '../../core/runs/purpose.ts';
import { truncate } from '../../core/text/words.ts';
import { isoTime } from '../../core/time/clock.ts';
import { UNIT_MS } from '../../core/time/duration.ts';
import { type UsageTotal, usageSince } from '../../host/store/records/turn-usage.ts';
import type { App } from '../app.ts';

export interface Spent {
  /** The sum of the costs that agents reported. The true cost may be higher if there are `unpriced_turns`. */
  cost_usd: number;
  /** The part of `cost_usd` that went on side runs, such as upgrades, reviews and repairs. */
  side_cost_usd: number;
  input_tokens: number;
  output_tokens: number;
  turns: number;
  /** The turns that have reported no cost. */
  unpriced_turns: number;
}

export interface SpendView {
  timezone: string;
  total: Spent;
  /** Oldest first, up to today, with the days on which nothing was spent. */
  days: (Spent & { day: string })[];
  /** The most expensive first. A child run counts for its own workflow, and a side run for the one that it is about. */
  workflows: (Spent & { workflow: string })[];
  purposes: (Spent & { purpose: string })[];
}

export interface SpendRequest {
  days?: number | undefined;
  timezone?: string | undefined;
  workflow?: string | undefined;
}

/** What agents used in the last days. A turn counts on the day on which it began. */
export async function spend({ store, clock }: App, request: SpendRequest): Promise<SpendView> {
  const { days: length = 30, timezone = 'UTC', workflow } = request;
  const dayOf = dayFinder(timezone);
  const today = Date.parse(dayOf(clock.now()));
  const days = Array.from({ length }, (_, index) => isoTime(today - (length - 1 - index) * UNIT_MS.d).slice(0, 10));
  const wanted = new Set(days);
  // A day more is read, because the first day begins at different times in different zones.
  const totals = (await usageSince(store.db, today - length * UNIT_MS.d)).filter(
    (total) => wanted.has(dayOf(total.startedAt)) && (workflow === undefined || total.workflow === workflow),
  );
  const byDay = sumBy(totals, ({ startedAt }) => dayOf(startedAt));
  return {
    timezone,
    total: sum(totals),
    days: days.map((day) => ({ day, ...(byDay.get(day) ?? sum([])) })),
    workflows: ranked(sumBy(totals, (total) => total.workflow)).map(([name, spent]) => ({ workflow: name, ...spent })),
    purposes: ranked(sumBy(totals, (total) => total.purpose)).map(([purpose, spent]) => ({ purpose, ...spent })),
  };
}

/** Returns a function that gives a moment's date in a time zone, as `2026-03-01`. */
function dayFinder(timeZone: string): (time: number) => string {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short' });
  } catch {
    const hint = 'Give its name, such as Europe/Paris or UTC.';
    throw new CountersignError('usage', `"${truncate(timeZone, 60)}" is not a time zone.`, { hint });
  }
  const known = new Map<number, string>();
  return (time) => {
    if (!known.has(time)) known.set(time, format.format(time));
    return known.get(time) as string;
  };
}

function sumBy(totals: UsageTotal[], keyOf: (total: UsageTotal) => string): Map<string, Spent> {
  const groups = new Map<string, UsageTotal[]>();
  for (const total of totals) groups.get(keyOf(total))?.push(total) ?? groups.set(keyOf(total), [total]);
  return new Map([...groups].map(([key, group]) => [key, sum(group)]));
}

function sum(totals: UsageTotal[]): Spent {
  const add = (read: (total: UsageTotal) => number | null): number =>
    Number(totals.reduce((sum, total) => sum + (read(total) ?? 0), 0).toFixed(9));
  return {
    cost_usd: add(({ costUsd }) => costUsd),
    side_cost_usd: add((total) => (isSideRun(total) ? total.costUsd : 0)),
    input_tokens: add(({ inputTokens }) => inputTokens),
    output_tokens: add(({ outputTokens }) => outputTokens),
    turns: add(({ turns }) => turns),
    unpriced_turns: add(({ turns, pricedTurns }) => turns - pricedTurns),
  };
}

function ranked(groups: Map<string, Spent>): [string, Spent][] {
  return [...groups].sort(([x, a], [y, b]) => b.cost_usd - a.cost_usd || b.turns - a.turns || x.localeCompare(y));
}
