import type { RunView } from '../api/types.ts';
import { count, relativeTime } from './core.ts';

/** Seconds are left out, so that a list of times does not change every second. */
export function formatRelative(iso: string, now: number): string {
  const ms = Date.parse(iso) - now;
  if (Math.abs(ms) < 60_000) return ms > 2000 ? 'in under a minute' : 'just now';
  return relativeTime(iso, now).replace(/ \d+s$/, '');
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function formatMoment(time: string | number): string {
  return MOMENT.format(new Date(time));
}

export function formatCost(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export function formatNumber(value: number): string {
  return value.toLocaleString(
    'en',
    Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 },
  );
}

export function describeUsage({ input_tokens, output_tokens, cost_usd }: NonNullable<RunView['usage']>): string {
  const tokens = count(input_tokens + output_tokens, 'token');
  return cost_usd === null ? tokens : `${formatCost(cost_usd)}, ${tokens}`;
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `awaiting_run` reads as `Awaiting run`. */
export function humanise(word: string): string {
  return capitalise(word.replace(/[_-]/g, ' '));
}

export function firstLine(text: string): string {
  return text.trim().split('\n', 1).join().slice(0, 400);
}
