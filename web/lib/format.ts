import type { Actor, RunView } from '../api/types.ts';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** Such as `340ms`, `4.2s` or `3h 5m`. */
export function formatDuration(ms: number, parts = 2): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 9950 && parts > 1) return `${Number((ms / 1000).toFixed(1))}s`;
  const whole = Math.round(ms / 1000) * 1000;
  const amounts = UNITS.map(([, size], index) => Math.floor((whole % (UNITS[index - 1]?.[1] ?? Infinity)) / size));
  const first = amounts.findIndex(Boolean);
  return UNITS.flatMap(([unit], index) => (index < first + parts && amounts[index] ? amounts[index] + unit : [])).join(
    ' ',
  );
}

export function formatRelative(time: number, now: number): string {
  if (Math.abs(now - time) < 60_000) return time > now + 2000 ? 'in under a minute' : 'just now';
  return time > now ? `in ${formatDuration(time - now, 1)}` : `${formatDuration(now - time, 1)} ago`;
}

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function formatMoment(time: string | number): string {
  return MOMENT.format(new Date(time));
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${['B', 'KB', 'MB', 'GB'][power]}`;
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

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(amount)} ${amount === 1 ? noun : plural}`;
}

/** `awaiting_run` reads as `Awaiting run`. */
export function sentence(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).replace(/[_-]/g, ' ');
}

export function firstLine(text: string): string {
  return text.trim().split('\n', 1).join().slice(0, 400);
}

export function describeActor({ kind, name, channel }: Actor): string {
  return kind === 'timer' || kind === 'engine' ? `the ${kind}` : `${name} (${kind}, ${channel})`;
}

/** `each#1[3]/fetch#2` reads as `each[3]/fetch#2`. */
export function shortPath(path: string): string {
  return path.replace(/#1(?!\d)/g, '');
}

/** Spells out the characters that hide or reorder text, so that what is read is what is there. */
export function reveal(text: string): string {
  return text.replace(
    /(?![\t\n\r])[\p{Cc}\u200b\u202a-\u202e\u2060-\u2069\u{e0000}-\u{e007f}]/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
}
