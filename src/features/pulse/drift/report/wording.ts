import { roundedFraction } from '../../../../core/text/numbers.ts';
import { count, withCommas } from '../../../../core/text/words.ts';
import { rounded } from '../../model/arithmetic.ts';
import type { Profile } from '../../profile/profile.ts';
import { definitionOf, detailOf, type Kind, kindOf, type ReadingId } from '../statistics.ts';
import type { Drift } from './fold.ts';

type Symptom = Drift['symptoms'][number];

/** A symptom in words. `measure` names what `before` and `after` are values of, and `charted` is its statistic. */
export interface Description {
  text: string;
  measure: string;
  charted: string;
  before: string;
  after: string;
}

/** What each statistic measures, given its column, its detail and the word for a record. */
const MEASURES: Record<Kind, (column: string, detail: string, rows: string) => string> = {
  oldVersion: () => 'runs that repeat an old version',
  cutOff: () => 'runs that end in the middle of a row',
  duplicates: (_, __, rows) => `${rows} that repeat another`,
  rows: (_, __, rows) => rows,
  headerRows: () => 'rows that repeat the header',
  ragged: () => 'rows with too few or too many cells',
  garbled: (column) => `values of ${column} that look wrongly decoded or escaped`,
  placeholder: (column) => `values of ${column} that are placeholders`,
  blank: (column) => `values of ${column} that are blank`,
  timeFormat: (column, format) => `values of ${column} that have the format ${format}`,
  scale: (column) => `typical size of ${column}`,
  negative: (column) => `values of ${column} that are negative`,
  zero: (column) => `values of ${column} that are zero`,
  form: (column, form) => `values of ${column} that are ${form}`,
  decimals: (column) => `average number of decimals in ${column}`,
  outliers: (column) => `values of ${column} that are far outside their earlier range`,
  length: (column) => `average length of ${column}`,
  atLongest: (column) => `values of ${column} that stop at the same length`,
  symbol: (column, symbol) => `values of ${column} that contain "${symbol}"`,
  pattern: (column, pattern) => `values of ${column} that have the pattern "${pattern}"`,
  category: (column, value) => `values of ${column} that are "${value}"`,
  commonest: (column) => `values of ${column} that are one and the same`,
  spread: (column) => `spread of ${column}`,
  daysBack: (column) => `number of days that ${column} moved back`,
  daysAhead: (column) => `number of days that ${column} moved ahead`,
  daysStill: (column) => `number of days for which ${column} has had no newer time`,
  span: (column) => `number of hours that ${column} covers`,
  timeOfDay: (column, hours) => `values of ${column} that are between ${hours}`,
  fixedHour: (column) => `hour of the day in ${column}`,
  went: (_, __, rows) => `earlier ${rows} that are gone`,
  came: (_, __, rows) => `${rows} that are new`,
  above: (column, other) => `values of ${column} that are greater than ${other}`,
  growth: (column) => `factor by which ${column} changed within a record`,
  jumped: (column) => `values of ${column} that jumped by half or more within their record`,
  fell: (column) => `values of ${column} that fell within their record`,
  changed: (column) => `values of ${column} that changed within their record`,
  frozen: (column) => `values of ${column} that were not updated with the rest of their record`,
  unfamiliar: (column) => `values of ${column} that were not seen in recent runs`,
  distinct: (column) => `values of ${column} that are distinct`,
  related: (column) => `strength of the link between ${column} and the other fields`,
};

function measureName(id: ReadingId, { format }: Pick<Profile, 'format'>): string {
  const noun = format === 'table' ? 'rows' : 'records';
  const kind = kindOf(id);
  return kind
    ? MEASURES[kind](id.column ?? '', detailOf(id), id.table ? `${noun} in ${id.table}` : noun)
    : `median of ${id.column}`;
}

export function describeSymptom(symptom: Symptom, profile: Profile): Description {
  const { statistic, value, usual } = symptom;
  const isShare = definitionOf(symptom)?.scale === 'share';
  const format = isShare ? percent : amount;
  const measure = measureName(symptom, profile);
  const [before, after] = [range(usual, format), format(value)];
  const said = (text: string): Description => ({ text, measure, charted: statistic, before, after });
  switch (kindOf(symptom)) {
    case 'oldVersion':
      return {
        ...said('the content is that of a much earlier run, served again'),
        before: 'new content',
        after: 'an old version',
      };
    case 'cutOff':
      return {
        ...said('the last row is cut off, as if the download had been interrupted'),
        before: 'whole rows',
        after: 'a cut row',
      };
    case 'headerRows':
      return said(`the header is repeated in ${count(value, 'row')} of the data`);
    case 'rows':
      return said(
        `the number of ${measure} has ${value < symptom.nearest ? 'fallen' : 'risen'} to ${after} (usually ${before})`,
      );
    case 'daysBack':
    case 'daysAhead':
      return said(
        `the times in ${symptom.column} have moved ${statistic === 'daysBack' ? 'back' : 'ahead'} by ${after} days since the run before`,
      );
    case 'daysStill':
      return said(`${symptom.column} has had no newer time for ${after} days, while the content went on changing`);
    case 'related':
      return said(
        `${symptom.column} no longer goes with the rest of its record, as if its values had moved to other records (a link of ${after}; usually ${before})`,
      );
    case 'scale':
      return describeScale(symptom, profile) ?? said(`the ${measure} is ${after} (usually ${before})`);
    default:
      return said(
        isShare
          ? `${asSentence(measure, after)} (usually ${before})`
          : `the ${measure} is ${after} (usually ${before})`,
      );
  }
}

/** The median is easier to check than a geometric mean, so it is quoted if it tells the same story. */
function describeScale(symptom: Symptom, { tables }: Profile): Description | undefined {
  const { table, column, usualMedian } = symptom;
  const summary = tables?.find(({ name }) => name === table)?.columns.find(({ name }) => name === column);
  const median = summary?.statistics.median;
  if (!usualMedian || median === undefined) return undefined;
  const ratio = median / ((usualMedian[0] + usualMedian[1]) / 2);
  const agreement = Math.log(ratio) / Math.log(symptom.value / symptom.nearest);
  if (!(agreement > 0.6 && agreement < 1.6)) return undefined;
  const factor = roughly(Math.max(ratio, 1 / ratio));
  const size = ratio > 1 ? `about ${factor} times its usual size` : `about ${factor} times smaller than usual`;
  const [before, after] = [range(usualMedian, amount), amount(median)];
  const text = `${column} is ${size} (${summary?.filled === 1 ? '' : 'median '}${after}; usually ${before})`;
  return { text, measure: `median of ${column}`, charted: 'median', before, after };
}

/** Turns "values of price that are blank" into "30% of the values of price are blank". */
function asSentence(measure: string, share: string): string {
  const statement = measure.includes(' that ') ? measure.replace(' that ', ' ') : measure.replace(' with ', ' have ');
  return `${share} of the ${statement}`;
}

/** A factor near a power of ten is most likely that power, as when a unit changes. */
function roughly(factor: number): string {
  const power = 10 ** Math.round(Math.log10(factor));
  return amount(power > 1 && Math.abs(Math.log(factor / power)) < 0.25 ? power : rounded(factor, 2));
}

function range([low, high]: [number, number], format: (value: number) => string): string {
  return format(low) === format(high) ? format(low) : `${format(low)} to ${format(high)}`;
}

function percent(share: number): string {
  // Rounding to a whole number would make a few rows look like none, or most rows like all.
  if (share < 0.01) return `${rounded(100 * share, 1)}%`;
  if (share > 0.995 && share < 1) return `${roundedFraction(100 * share, 3)}%`;
  return `${Math.round(100 * share)}%`;
}

function amount(value: number): string {
  if (Math.abs(value) < 1) return `${roundedFraction(value, 3)}`;
  if (Math.abs(value) < 100) return `${rounded(value, 3)}`;
  return withCommas(Math.round(value));
}
