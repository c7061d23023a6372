export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

/** About a standard deviation, taken from run to run so that a trend or a weekend does not count as noise. */
export function runToRunNoise(values: number[]): number {
  return 1.05 * median(values.slice(1).map((value, index) => Math.abs(value - (values[index] as number))));
}

export function formatNumber(value: number): string {
  return String(Math.abs(value) < 1000 ? Number(value.toPrecision(4)) : Math.round(value));
}
