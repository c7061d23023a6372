import type { RunView } from '../api/types.ts';
import { count, relativeTime, roundedFraction } from './core.ts';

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

const SHORT_MOMENT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function formatShortMoment(time: string): string {
  return SHORT_MOMENT.format(new Date(time));
}

/** A small cost keeps two digits, so that it never reads as nothing. */
export function formatCost(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? Math.min(9, Math.max(3, 1 - Math.floor(Math.log10(usd)))) : 2;
  return `$${usd.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}

/** A whole number keeps every digit. A fraction keeps six, or more if it would otherwise look whole. */
export function formatNumber(value: number): string {
  const shown = Number.isInteger(value)
    ? value
    : roundedFraction(value, Math.max(6, Math.abs(value).toFixed(2).length - 1));
  return shown.toLocaleString('en', { maximumSignificantDigits: 21 });
}

/** A sum of costs, which says so if some turns had no price. */
export function describeCost(usd: number | null, unpricedTurns: number): string {
  if (unpricedTurns === 0) return formatCost(usd ?? 0);
  return usd ? `at least ${formatCost(usd)}` : 'price unknown';
}

export function describeUsage(
  { input_tokens, output_tokens, cost_usd }: NonNullable<RunView['usage']>,
  unpricedTurns = 0,
): string {
  const tokens = count(input_tokens + output_tokens, 'token');
  return cost_usd === null ? tokens : `${describeCost(cost_usd, unpricedTurns)}, ${tokens}`;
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

/** A sentence that sends the reader to a command, or to a route, for something that the console has a page or a button for. */
const COMMAND_HINT =
  /(?<=^|[.!?] )[^.!?\n]*(countersign (runs?|inbox|findings|learnings|events|show|logs|retry|resume|replay)\b|(GET|POST) (to its )?\/)[^.\n]*\.? ?/g;

export function withoutCommands(hint: string): string {
  return hint.replace(COMMAND_HINT, '').trim();
}

/** The engine ends some errors with a command for reading the logs, which the console shows beside them. */
export function withoutLogsHint(error: string): string {
  return error.replace(' See what it did with "countersign logs".', '');
}
