/**
 * How much history a statistic needs. How values are written (`format`) is settled after a few runs. Sizes and shares
 * (`level`) can follow the calendar, and so can the changes to a record from one run to the next (`records`).
 */
export type Group = 'format' | 'level' | 'records';

export interface Statistic {
  group: Group;
  /** How two values are compared: as shares from 0 to 1, by their ratio, or by their difference. */
  scale: 'share' | 'ratio' | 'difference';
  /** The smallest change that is reported, however stable the history. For a ratio it is a factor. */
  floor: number;
  /** A lower floor for a share that was always zero before, or is zero now. */
  floorAtZero?: number;
  /** If it has always been 0 or 1, that is a rule about every row, and a few rows that break it are a fault. */
  mayBeInvariant?: true;
  /** It says nothing with fewer rows than this. */
  minRows?: number;
  /** It is used only while its recent values lie this close together, as a difference or a factor. */
  stableWithin?: number;
  /** The only direction in which it is reported. */
  direction?: 'up' | 'down';
  /** A profile leaves it out where it is zero. */
  isSparse?: true;
  /** It has one value for each of some details that come and go. They are all taken to vary as much as any of them. */
  isFamily?: true;
  /** Its detail is the name of another column. */
  isRelation?: true;
  /** It is about the number of records, and so is reported as `volume-drift`. */
  isVolume?: true;
}

const defect = { group: 'format', scale: 'share', direction: 'up', isSparse: true, mayBeInvariant: true } as const;
const event = { group: 'format', scale: 'difference', direction: 'up', floor: 0.5 } as const;
const family = { scale: 'share', isSparse: true, isFamily: true } as const;
const ofRecords = { group: 'records', scale: 'share', direction: 'up', stableWithin: 0.12 } as const;

/**
 * Every statistic that is judged. If one fault moves several, the first of them describes it. Each floor is a trade
 * between missed faults and false alarms, so measure a change to one with `npm run bench -- pulse-feeds`.
 */
export const STATISTICS = {
  oldVersion: { ...event, group: 'records' },
  cutOff: { ...event, isVolume: true },
  duplicates: { group: 'format', scale: 'share', direction: 'up', floor: 0.04, isVolume: true, mayBeInvariant: true },
  rows: { group: 'level', scale: 'ratio', floor: 1.05, isVolume: true },
  headerRows: event,
  ragged: { group: 'format', scale: 'share', direction: 'up', floor: 0.02 },
  garbled: { ...defect, floor: 0.05, floorAtZero: 0.005 },
  placeholder: { ...defect, floor: 0.08, floorAtZero: 0.04 },
  blank: { ...defect, floor: 0.15, floorAtZero: 0.08 },
  timeFormat: { ...family, group: 'format', floor: 0.2, floorAtZero: 0.08, mayBeInvariant: true },
  scale: { group: 'level', scale: 'ratio', floor: 1.5 },
  negative: { group: 'level', scale: 'share', isSparse: true, floor: 0.25, floorAtZero: 0.08, mayBeInvariant: true },
  zero: { ...defect, group: 'level', floor: 0.2, floorAtZero: 0.15 },
  form: { group: 'format', scale: 'share', isSparse: true, floor: 0.2, floorAtZero: 0.08, mayBeInvariant: true },
  decimals: { group: 'format', scale: 'difference', direction: 'down', floor: 0.8, minRows: 4 },
  outliers: { ...ofRecords, floor: 0.08, mayBeInvariant: true },
  atLongest: { group: 'level', scale: 'share', direction: 'up', floor: 0.25 },
  category: { ...family, group: 'level', floor: 0.2, floorAtZero: 0.12 },
  length: { group: 'level', scale: 'ratio', floor: 1.4 },
  symbol: { ...family, group: 'format', floor: 0.25, floorAtZero: 0.15 },
  pattern: { ...family, group: 'level', floor: 0.3 },
  commonest: { group: 'level', scale: 'share', direction: 'up', floor: 0.2 },
  spread: { group: 'level', scale: 'ratio', floor: 4, minRows: 30, stableWithin: 2 },
  daysBack: { group: 'records', scale: 'difference', direction: 'up', floor: 0.9, stableWithin: 0 },
  daysAhead: { group: 'records', scale: 'difference', direction: 'up', floor: 180 },
  daysStill: { group: 'records', scale: 'difference', direction: 'up', floor: 2.5 },
  span: { group: 'level', scale: 'ratio', direction: 'down', floor: 1.15, stableWithin: 1.25, isVolume: true },
  timeOfDay: { group: 'level', scale: 'share', isFamily: true, floor: 0.15 },
  fixedHour: { group: 'format', scale: 'difference', floor: 2.5, stableWithin: 1 },
  went: { ...ofRecords, floor: 0.25, floorAtZero: 0.08, isVolume: true, mayBeInvariant: true },
  came: { ...ofRecords, floor: 0.5, isVolume: true },
  above: { group: 'level', scale: 'share', floor: 0.6, isRelation: true },
  growth: { group: 'records', scale: 'ratio', floor: 1.15, stableWithin: 1.15 },
  jumped: { ...ofRecords, floor: 0.25, floorAtZero: 0.15, mayBeInvariant: true },
  fell: { ...ofRecords, floor: 0.7 },
  changed: { ...ofRecords, floor: 0.45, floorAtZero: 0.35, mayBeInvariant: true },
  frozen: { ...ofRecords, floor: 0.85 },
  unfamiliar: { ...ofRecords, floor: 0.35 },
  distinct: { group: 'level', scale: 'share', floor: 0.35 },
  related: { group: 'level', scale: 'difference', direction: 'down', floor: 0.25 },
} as const satisfies Record<string, Statistic>;

export type Kind = keyof typeof STATISTICS;

/** One statistic of one table or column, in one run. */
export interface Reading {
  /** The table's name, which is '' for the file itself, and the column's if it is about one. */
  table: string;
  column?: string | undefined;
  /** Its kind, and after a colon any detail: `blank`, `category:Paris`. */
  statistic: string;
  value: number;
  /** How many rows it was taken from. */
  rows: number;
  /** How far it varies by chance alone, where that does not follow from `rows`. */
  standardError?: number | undefined;
}

export type ReadingId = Pick<Reading, 'table' | 'column' | 'statistic'>;

export function readingKey({ table, column, statistic }: ReadingId): string {
  return `${table}\0${column ?? ''}\0${statistic}`;
}

/** Undefined for a statistic that is only recorded, such as the median. */
export function kindOf({ statistic }: Pick<Reading, 'statistic'>): Kind | undefined {
  const colon = statistic.indexOf(':');
  const kind = colon < 0 ? statistic : statistic.slice(0, colon);
  return Object.hasOwn(STATISTICS, kind) ? (kind as Kind) : undefined;
}

export function definitionOf(reading: Pick<Reading, 'statistic'>): Statistic | undefined {
  const kind = kindOf(reading);
  return kind && STATISTICS[kind];
}

export function detailOf({ statistic }: Pick<Reading, 'statistic'>): string {
  return statistic.slice(statistic.indexOf(':') + 1);
}

/** Puts a value on a scale on which chance moves it about equally far at every level. */
export function stabilized({ scale }: Statistic, value: number): number {
  if (scale === 'share') return Math.asin(Math.sqrt(Math.min(1, value)));
  return scale === 'ratio' ? Math.log(value || 0.5) : value;
}
