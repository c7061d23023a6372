import type { Profile } from '../../profile/profile.ts';
import type { HistoryIndex } from '../judge/history.ts';
import { neighboursIn, pointsOf } from '../judge/noise.ts';
import { isMild, type Symptom } from '../judge/symptoms.ts';
import type { Snapshot } from '../measure/snapshot.ts';
import { definitionOf, kindOf, STATISTICS } from '../statistics.ts';
import { type Move, movedColumn } from './moved-columns.ts';

const KEPT_SYMPTOMS = 6;
/**
 * Many faults make some form or category a little more common. Only a rise by this share describes the fault itself.
 */
const CLEAR_RISE = 0.25;
const KINDS: (string | undefined)[] = Object.keys(STATISTICS);

/** One fault in a source's records, with the symptoms that began together. */
export interface Drift {
  rule: 'volume-drift' | 'value-drift';
  /** The column or list that it is named after. Undefined for the whole file. */
  about: string | undefined;
  /** The most telling comes first. `first` is the value that each had when the drift began. */
  symptoms: (Symptom & { first: number; usualMedian?: [number, number] | undefined })[];
  /** Every column that had a symptom. */
  columns: string[];
  move?: Move | undefined;
}

interface Context {
  profile: Profile;
  previous: Snapshot;
  index: HistoryIndex;
}

/** Symptoms that begin in the same run are taken for one fault, since two at once are far less likely. */
export function foldSymptoms(symptoms: Symptom[], { profile, previous, index }: Context): Drift | undefined {
  const ranked = symptoms.toSorted(
    (a, b) => Number(isMild(a)) - Number(isMild(b)) || rankOf(a) - rankOf(b) || isRise(b) - isRise(a),
  );
  const columns = [...new Set(ranked.flatMap(({ column }) => column ?? []))];
  // A comparison with an ever older run grows less reliable, so a drift is followed by its other symptoms if it can be.
  const direct = ranked.filter((symptom) => definitionOf(symptom)?.group !== 'records');
  const isOldVersion = ranked[0]?.statistic === 'oldVersion';
  const kept = (direct.length > 0 && !isOldVersion ? direct : ranked).slice(0, KEPT_SYMPTOMS);
  const [lead] = kept;
  if (!lead) return undefined;
  const usualMedianOf = (symptom: Symptom): [number, number] | undefined => {
    const medians = neighboursIn(pointsOf(index.history, index.valuesOf({ ...symptom, statistic: 'median' })));
    return symptom.statistic === 'scale' && medians.length > 0
      ? [Math.min(...medians), Math.max(...medians)]
      : undefined;
  };
  return {
    rule: definitionOf(lead)?.isVolume ? 'volume-drift' : 'value-drift',
    about: lead.column ?? (lead.table || undefined),
    symptoms: kept.map((symptom) => ({ ...symptom, first: symptom.value, usualMedian: usualMedianOf(symptom) })),
    columns,
    move: lead.column === undefined ? undefined : movedColumn(lead.table, columns, profile, previous),
  };
}

function rankOf(symptom: Symptom): number {
  const kind = kindOf(symptom);
  const isSideEffect = (kind === 'form' || kind === 'category') && symptom.value - symptom.nearest < CLEAR_RISE;
  return KINDS.indexOf(kind) + (isSideEffect ? KINDS.indexOf('commonest') - KINDS.indexOf('form') : 0);
}

/** What the values have become says more than what they no longer are. */
function isRise({ value, nearest }: Symptom): number {
  return Number(value > nearest);
}
