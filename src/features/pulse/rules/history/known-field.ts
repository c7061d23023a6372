import { type Field, type FieldType, filledShare, WELL_FILLED } from '../../profile/profile.ts';
import { CHANCE_THRESHOLD, RECURRENCES_UNTIL_NORMAL } from './occurrences.ts';

/**
 * A JSON key that appeared later, or that may be data, must be present for this many runs before its loss is reported.
 */
const SETTLED_RUNS = 5;
/** A key that has been absent before must be present for this many runs, and twice as many for each further absence. */
const RESETTLED_RUNS = 30;
const HALF = 0.5;
/** A type counts as one of a field's types from this share of its values. A smaller share is taken for stray values. */
const MIN_TYPE_SHARE = 0.25;

/** A field of the baseline. */
export interface KnownField extends Pick<Field, 'name' | 'parent' | 'isDoubtful'> {
  position: number;
  types: FieldType[];
  /** It was mostly filled when last seen. */
  isFilled: boolean;
  /** The runs since it was first seen. */
  age: number;
  /** The latest runs in a row that have had it, and the smallest share of their records that did. */
  runs: number;
  least: number;
  /**
   * A `given` field was in the first run or is in a header. An `optional` field has been absent without that being a
   * fault.
   */
  presence: 'given' | 'added' | 'optional';
  /** How often it has drifted and come back, and how often it has been away without it being a fault. */
  lapses: number;
  absences: number;
  drift?: { runs: number; renamedTo?: string | undefined };
}

export function newField({ name, parent }: Field, position: number, presence: KnownField['presence']): KnownField {
  return {
    name,
    parent,
    position,
    types: [],
    isFilled: false,
    age: 0,
    runs: 0,
    least: 1,
    presence,
    lapses: 0,
    absences: 0,
  };
}

/** Updates a known field with a run in which it had no fault. */
export function learn({ drift, ...known }: KnownField, field: Field, position: number): KnownField {
  const lapses = known.lapses + (drift ? 1 : 0);
  const share = field.rows === 0 ? 1 : field.present / field.rows;
  const isUnsteady = share < HALF || (drift !== undefined && lapses >= RECURRENCES_UNTIL_NORMAL);
  const learnt: KnownField = {
    ...known,
    position,
    lapses,
    isDoubtful: field.isDoubtful,
    types: [...new Set([...known.types, ...typesOf(field)])],
    isFilled: filledShare(field) >= HALF,
    age: known.age + 1,
    runs: known.runs + 1,
    least: Math.min(known.least, share),
  };
  return isUnsteady ? asOptional(learnt) : learnt;
}

export function asOptional(known: KnownField): KnownField {
  return { ...known, presence: 'optional', runs: 0, least: 1, absences: known.absences + (known.runs > 0 ? 1 : 0) };
}

/**
 * Whether a field's absence from this many records is more than chance. A doubtful field counts if the step's code uses
 * it.
 */
export function isMissed(
  known: KnownField,
  rows: number,
  siblings: KnownField[],
  isUsedByCode: () => boolean,
): boolean {
  const { presence, runs, least } = known;
  if (known.drift) return true;
  if ((1 - least) ** rows > CHANCE_THRESHOLD || (least < WELL_FILLED && runs < SETTLED_RUNS)) return false;
  if (presence === 'optional') return runs >= RESETTLED_RUNS * 2 ** (known.absences + known.lapses - 1);
  if (!known.isDoubtful) return presence === 'given' || runs >= SETTLED_RUNS;
  const isCalm = siblings.every((sibling) => sibling.presence !== 'optional' && sibling.age >= SETTLED_RUNS);
  return isCalm || isUsedByCode();
}

/** The type that it has taken, if that is new to it. A time may be written as text or as a number. */
export function newTypeOf(known: KnownField, field: Field): FieldType | undefined {
  if (!known.isFilled || known.types.length === 0 || known.lapses >= RECURRENCES_UNTIL_NORMAL) return undefined;
  const asTime = (type: FieldType): boolean => type === 'time' || type === 'text' || type === 'number';
  const fits = (type: FieldType): boolean =>
    known.types.some((old) => old === type || ((old === 'time' || type === 'time') && asTime(old) && asTime(type)));
  return typesOf(field).find((type) => !fits(type) && (field.types[type] ?? 0) >= field.filled * HALF);
}

function typesOf({ types, filled }: Field): FieldType[] {
  return (Object.keys(types) as FieldType[]).filter((type) => (types[type] ?? 0) >= filled * MIN_TYPE_SHARE);
}
