import type { Profile } from '../../profile/profile.ts';
import type { ColumnSummary, TableSummary } from '../../profile/statistics/table-summary.ts';
import { isCount } from '../../rules/history/cadence.ts';
import { type Kind, kindOf, type Reading } from '../statistics.ts';
import { compareRecords } from './compare-records.ts';
import { compareValues } from './compare-values.ts';
import { type Snapshot, versionOf } from './snapshot.ts';

/**
 * How many of the latest versions may come back without it being a fault. Undoing an edit or two brings one back, and a
 * short list repeats itself more easily. An update of most records is not an edit that someone would undo.
 */
const RECENT_VERSIONS = { usually: 3, ofShortList: 12, ofUpdate: 1 };
const MOST_RECORDS = 0.5;
const SHORT_LIST = 20;
/** Whole numbers up to this may be a day, a month, a week or a small count, all of which drop back to 1. */
const SMALL_NUMBER = 60;
/** Among fewer distinct values than this, the longest may well be the commonest. */
const FEW_VALUES = 10;

/** Every statistic of one run of a source. Those that compare two runs need `previous`. */
export function readingsOf(profile: Profile, at: number, previous: Snapshot | undefined): Reading[] {
  if (!profile.tables) return [{ table: '', statistic: 'rows', value: profile.rows, rows: profile.rows }];
  const readings = profile.tables.flatMap((table) => {
    const before = previous?.tables.find(({ name }) => name === table.name);
    const compared = before ? [...compareRecords(table, before), ...compareValues(table, before, at)] : [];
    return [...ofTable(table), ...table.columns.flatMap((column) => ofColumn(table, column)), ...compared];
  });
  if (!previous || isCount(profile)) return readings;
  const isUpdate = readings.some(({ statistic, value }) => statistic === 'changed' && value > MOST_RECORDS);
  const recent = RECENT_VERSIONS[profile.rows < SHORT_LIST ? 'ofShortList' : isUpdate ? 'ofUpdate' : 'usually'];
  const isOld = previous.versions.slice(0, -recent).includes(versionOf(profile));
  return [{ table: '', statistic: 'oldVersion', value: Number(isOld), rows: profile.rows }, ...readings];
}

function ofTable({ name: table, rows, statistics }: TableSummary): Reading[] {
  const measured = rows > 0 ? Object.entries(statistics) : [];
  return [['rows', rows] as const, ...measured].map(([statistic, value]) => ({ table, statistic, value, rows }));
}

function ofColumn(
  { name: table, measured }: TableSummary,
  { name, type, filled, statistics }: ColumnSummary,
): Reading[] {
  if (measured === 0) return [];
  const { scaleSpread = 0, lengthSpread = 0, median = 0, distinct = 0, zero = 0, decimals } = statistics;
  const values = Math.round(distinct * filled);
  // A number that every row repeats, such as the day's rate, is a single observation.
  const observations = type === 'number' && values === 1 ? 1 : filled;
  // A batch that runs past midnight has two days.
  const isCalendarPart = values <= 2 && decimals === 0 && Math.abs(median) <= SMALL_NUMBER;
  const meaningless: Partial<Record<Kind, boolean>> = {
    scale: isCalendarPart,
    spread: isCalendarPart,
    above: isCalendarPart,
    atLongest: values < FEW_VALUES,
    // A batch may well have one date.
    commonest: type === 'time',
  };
  const rowsFor: Partial<Record<Kind, number>> = {
    blank: measured,
    placeholder: measured,
    distinct: filled,
    commonest: filled,
    scale: Math.round(observations * (1 - zero)),
  };
  // How far a single observation varies, for the statistics that are not shares.
  const deviations: Record<string, number> = {
    scale: scaleSpread,
    length: lengthSpread,
    spread: 1.5,
    related: 0.4,
    // A computed number has many decimals, and now and then comes out short.
    decimals: 1 + (decimals ?? 0) / 3,
  };
  return Object.entries({ blank: 0, ...statistics }).flatMap(([statistic, value]) => {
    const kind = kindOf({ statistic });
    if (!kind && statistic !== 'median' && statistic !== 'scaleSpread') return [];
    if (kind && meaningless[kind]) return [];
    const rows = (kind && rowsFor[kind]) ?? observations;
    const deviation = deviations[kind ?? ''];
    return { table, column: name, statistic, value, rows, standardError: deviation && deviation / Math.sqrt(rows) };
  });
}
