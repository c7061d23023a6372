import { truncate } from '../../../../core/text/words.ts';
import { mean, quantile, rounded, standardDeviation } from '../../model/arithmetic.ts';
import { readerFor, textOf } from './cell-values.ts';
import { shortHash } from './hash.ts';
import type { Cell, ColumnSummary, SampledCell } from './table-summary.ts';
import { traitsOf } from './traits.ts';

/** Of each kind of statistic that has details, such as categories, only the commonest are kept. */
const DETAILS_PER_KIND = 10;
/** A detail with a smaller share than this comes and goes by chance, and is not recorded. */
const RAREST_DETAIL = 0.02;
export const LABEL_CHARACTERS = 40;
const DAY_SECONDS = 86_400;
const HOURS_PER_PART = 6;

export interface MeasuredColumn {
  summary: ColumnSummary;
  /** For each row: its cell as a sample would hold it, and the statistics that count it. */
  cells: SampledCell[];
  traits: string[][];
}

export function summarizeColumn(name: string, cells: (Cell | undefined)[]): MeasuredColumn {
  const texts = cells.map(textOf);
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  const { type, valueOf: read } = readerFor(
    name,
    [...counts.keys()].map((text) => text.trim()),
  );

  const traitCounts = new Map<string, number>();
  const known = new Map<string, { traits: string[]; cell: SampledCell }>();
  for (const [text, times] of counts) {
    const traits = traitsOf(text, type);
    const isMissing = traits[0] === 'blank' || traits[0] === 'placeholder';
    const value = isMissing ? undefined : read(text.trim());
    if (type === 'text' && !isMissing && times > 1) traits.push(`category:${truncate(text, LABEL_CHARACTERS)}`);
    if (type === 'number' && value !== undefined && value <= 0) traits.push(value < 0 ? 'negative' : 'zero');
    for (const trait of traits) traitCounts.set(trait, (traitCounts.get(trait) ?? 0) + times);
    known.set(text, { traits, cell: isMissing ? null : (value ?? shortHash(text)) });
  }

  const sampled = texts.map((text) => known.get(text)?.cell ?? null);
  const filled = texts.filter((_, row) => sampled[row] !== null);
  const values = sampled.filter((cell) => typeof cell === 'number').sort((a, b) => a - b);
  const repeats = [...counts].filter(([text]) => known.get(text)?.cell !== null).map(([, times]) => times);
  const statistics = {
    ...sharesOf(traitCounts, texts.length, filled.length),
    ...(filled.length > 0 && {
      distinct: repeats.length / filled.length,
      commonest: Math.max(...repeats) / filled.length,
      ...(type === 'text' && ofTexts(filled)),
    }),
    ...(values.length > 0 && (type === 'time' ? ofTimes(values) : ofNumbers(values, filled))),
  };
  const precise = ([statistic, value]: [string, number]): [string, number] => [
    statistic,
    statistic === 'newest' || statistic === 'oldest' ? Math.round(value) : rounded(value, 5),
  ];
  return {
    summary: {
      name,
      type,
      filled: filled.length,
      statistics: Object.fromEntries(Object.entries(statistics).map(precise)),
    },
    cells: sampled,
    traits: texts.map((text) => known.get(text)?.traits ?? []),
  };
}

function sharesOf(counts: Map<string, number>, rows: number, filled: number): Record<string, number> {
  const shares: Record<string, number> = {};
  const details = new Map<string, number>();
  for (const [trait, times] of [...counts].sort(([, a], [, b]) => b - a)) {
    const [kind = ''] = trait.split(':', 1);
    const share = times / (kind === 'blank' || kind === 'placeholder' ? rows : filled);
    const kept = details.get(kind) ?? 0;
    if (kind !== trait && kind !== 'form' && (share < RAREST_DETAIL || kept === DETAILS_PER_KIND)) continue;
    details.set(kind, kept + 1);
    shares[trait] = rounded(share, 3);
  }
  return shares;
}

function ofTexts(texts: string[]): Record<string, number> {
  const lengths = texts.map(({ length }) => length);
  const longest = Math.max(...lengths);
  return {
    length: mean(lengths),
    lengthSpread: standardDeviation(lengths.map(Math.log)),
    atLongest: lengths.filter((length) => length === longest).length / lengths.length,
  };
}

/** `scale` is the geometric mean of the sizes, less the extremes. Unlike the median, it moves if only some rows change unit. */
function ofNumbers(sorted: number[], texts: string[]): Record<string, number> {
  const all = sorted.flatMap((value) => (value === 0 ? [] : Math.log(Math.abs(value)))).sort((a, b) => a - b);
  const extremes = all.length < 5 ? 0 : Math.ceil(all.length * 0.03);
  const logs = all.slice(extremes, all.length - extremes);
  const [low, median, high] = [quantile(sorted, 0.05), quantile(sorted, 0.5), quantile(sorted, 0.95)];
  const spread = mean(sorted.map((value) => Math.abs(Math.min(high, Math.max(low, value)) - median)));
  return {
    median,
    decimals: mean(texts.map((text) => /\.(\d+)/.exec(text)?.[1]?.length ?? 0)),
    ...(logs.length > 0 && { scale: Math.exp(mean(logs)), scaleSpread: standardDeviation(logs) }),
    ...(high > low && { spread }),
  };
}

function ofTimes(sorted: number[]): Record<string, number> {
  const statistics: Record<string, number> = { oldest: quantile(sorted, 0.05), newest: quantile(sorted, 0.95) };
  const span = (quantile(sorted, 1) - quantile(sorted, 0)) / 3600;
  if (span > 0) statistics.span = span;
  const hours = sorted.map((seconds) => Math.floor((((seconds % DAY_SECONDS) + DAY_SECONDS) % DAY_SECONDS) / 3600));
  // A time that is always on the same hour is a convention, and only daylight saving moves it.
  if (sorted.every((seconds, row) => seconds % 3600 === 0 && hours[row] === hours[0]) && sorted.length > 1)
    return { ...statistics, fixedHour: hours[0] as number };
  if (new Set(hours).size <= HOURS_PER_PART) return statistics;
  for (let from = 0; from < 24; from += HOURS_PER_PART) {
    const share = hours.filter((hour) => hour >= from && hour < from + HOURS_PER_PART).length / hours.length;
    statistics[`timeOfDay:${from}:00 and ${from + HOURS_PER_PART}:00`] = share;
  }
  return statistics;
}
