export const UNIT_MS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const MAX_DURATION_MS = 3650 * UNIT_MS.d;
const PART = /(\d+(?:\.\d+)?) ?(ms|[wdhms])/g;

export const DURATION_PATTERN = /^(\d{1,12}(\.\d{1,6})? ?(ms|[wdhms]) ?){1,6}$/;

/** Reads `30s`, `5m`, `8h`, `7d` or `1h30m` as milliseconds. Undefined for other text, or past ten years. */
export function parseDuration(text: string): number | undefined {
  if (!DURATION_PATTERN.test(text)) return undefined;
  let ms = 0;
  for (const [, amount, unit] of text.matchAll(PART)) ms += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  return ms <= MAX_DURATION_MS ? Math.round(ms) : undefined;
}

/** Formats a duration for people, in at most two units: `1h 30m`, `2.4s`, `12ms`. */
export function formatDuration(ms: number): string {
  if (ms < UNIT_MS.s) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < UNIT_MS.m) return `${Math.floor(ms / 100) / 10}s`;
  const [large, small] =
    ms < UNIT_MS.h ? (['m', 's'] as const) : ms < UNIT_MS.d ? (['h', 'm'] as const) : (['d', 'h'] as const);
  const rest = Math.floor((ms % UNIT_MS[large]) / UNIT_MS[small]);
  return `${Math.floor(ms / UNIT_MS[large])}${large}${rest ? ` ${rest}${small}` : ''}`;
}

/** `3m ago` or `in 7h 59m`. */
export function relativeTime(iso: string, now: number): string {
  const ms = Date.parse(iso) - now;
  const span = formatDuration(Math.max(1, Math.round(Math.abs(ms) / 1000)) * 1000);
  return ms > 0 ? `in ${span}` : `${span.split(' ')[0]} ago`;
}
