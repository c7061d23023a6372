import { roundedFraction } from '../../../core/text/numbers.ts';

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function standardDeviation(values: number[]): number {
  const centre = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - centre) ** 2)));
}

/** `sorted` is in ascending order. With no values, this gives 0. */
export function quantile(sorted: number[], share: number): number {
  const place = (sorted.length - 1) * share;
  return ((sorted[Math.floor(place)] ?? 0) + (sorted[Math.ceil(place)] ?? 0)) / 2;
}

export function median(values: number[]): number {
  return quantile(
    values.toSorted((a, b) => a - b),
    0.5,
  );
}

/**
 * Estimates a standard deviation from the steps between runs, so that a trend or a weekend does not count as noise. For
 * normal noise, the median step is 1 / 1.05 standard deviations.
 */
export function runToRunNoise(values: number[]): number {
  return 1.05 * median(values.slice(1).map((value, index) => Math.abs(value - (values[index] as number))));
}

export function rounded(value: number, digits: number): number {
  return Number(value.toPrecision(digits));
}

export function formatNumber(value: number): string {
  return String(Math.abs(value) < 1000 ? roundedFraction(value, 4) : Math.round(value));
}
