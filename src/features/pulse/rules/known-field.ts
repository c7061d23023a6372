import { type Field, type FieldType, filledShare, WELL_FILLED } from '../profile/profile.ts';
import { BY_CHANCE, TIMES_TO_A_HABIT } from './habit.ts';

/** A key that JSON gained later, or that may be data, must stay this long before its going is news. */
const SETTLED_RUNS = 5;
/** And one that has come and gone before, this long: twice as long for each further time. */
const RESETTLED_RUNS = 30;
const HALF = 0.5;
const NOT_STRAY = 0.25;

/** A field of the baseline. */
export interface KnownField extends Pick<Field, 'name' | 'parent' | 'isDoubtful'> {
  position: number;
  types: FieldType[];
  /** It was mostly filled when last seen. */
  isFilled: boolean;
  /** The runs since it was first seen; those in a row that have had it; and the least share of records that did. */
  age: number;
  runs: number;
  least: number;
  /** `given` was there from the first, or is in a header. `optional` has been away without it being a fault. */
  standing: 'given' | 'added' | 'optional';
  /** How often it has drifted and come back, and how often it has been away without it being a fault. */
  lapses: number;
  absences: number;
  drift?: { runs: number; renamedTo?: string | undefined };
}

export function newField({ name, parent }: Field, position: number, standing: KnownField['standing']): KnownField {
  return {
    name,
    parent,
    position,
    types: [],
    isFilled: false,
    age: 0,
    runs: 0,
    least: 1,
    standing,
    lapses: 0,
    absences: 0,
  };
}

/** Takes in a run in which the field is as it should be. */
export function learn({ drift, ...known }: KnownField, field: Field, position: number): KnownField {
  const lapses = known.lapses + (drift ? 1 : 0);
  const share = field.rows === 0 ? 1 : field.present / field.rows;
  const isUnsteady = share < HALF || (drift !== undefined && lapses >= TIMES_TO_A_HABIT);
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
  return { ...known, standing: 'optional', runs: 0, least: 1, absences: known.absences + (known.runs > 0 ? 1 : 0) };
}

/** Whether its absence from so many records is more than chance. `isVouchedFor` settles a doubtful field. */
export function isMissed(
  known: KnownField,
  rows: number,
  siblings: KnownField[],
  isVouchedFor: () => boolean,
): boolean {
  const { standing, runs, least } = known;
  if (known.drift) return true;
  if ((1 - least) ** rows > BY_CHANCE || (least < WELL_FILLED && runs < SETTLED_RUNS)) return false;
  if (standing === 'optional') return runs >= RESETTLED_RUNS * 2 ** (known.absences + known.lapses - 1);
  if (!known.isDoubtful) return standing === 'given' || runs >= SETTLED_RUNS;
  const isCalm = siblings.every((sibling) => sibling.standing !== 'optional' && sibling.age >= SETTLED_RUNS);
  return isCalm || isVouchedFor();
}

/** The type that it has taken, if that is new to it. A time may be written as text or as a number. */
export function newTypeOf(known: KnownField, field: Field): FieldType | undefined {
  if (!known.isFilled || known.types.length === 0 || known.lapses >= TIMES_TO_A_HABIT) return undefined;
  const asTime = (type: FieldType): boolean => type === 'time' || type === 'text' || type === 'number';
  const fits = (type: FieldType): boolean =>
    known.types.some((old) => old === type || ((old === 'time' || type === 'time') && asTime(old) && asTime(type)));
  return typesOf(field).find((type) => !fits(type) && (field.types[type] ?? 0) >= field.filled * HALF);
}

function typesOf({ types, filled }: Field): FieldType[] {
  return (Object.keys(types) as FieldType[]).filter((type) => (types[type] ?? 0) >= filled * NOT_STRAY);
}
