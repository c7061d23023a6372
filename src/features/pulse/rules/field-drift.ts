import { PULSE_LIMITS } from '../model/limits.ts';
import { type Field, filledShare, isAllZero, WELL_FILLED } from '../profile/profile.ts';
import { type Emptiness, watchEmptiness } from './history/emptiness.ts';
import {
  CHANCE_THRESHOLD,
  newOccurrences,
  type Occurrences,
  withAbnormalRun,
  withNormalRun,
} from './history/occurrences.ts';
import { type Alarm, type Check, leafOf, type SourceFacts } from './rule.ts';

/** With fewer rows than this, one run is weak evidence. Only numbers are then watched, and for more runs. */
const MANY_ROWS = 5;
/** How many runs in a row a field must have been reliable, and how many bad ones then open a finding. */
const NEEDS = { many: { reliableRuns: 5, degenerateRuns: 1 }, few: { reliableRuns: 10, degenerateRuns: 3 } };
/** A field counts as empty up to this share of filled rows, so that a few stray values do not hide its loss. */
const NEARLY_EMPTY = 0.1;
/** A count below this may reach zero without a fault. */
const FAR_FROM_ZERO = 20;
const ADVICE = 'Check the source, and what the step makes of this field. If it is meant to be so, dismiss this.';

interface Watched {
  name: string;
  size: keyof typeof NEEDS;
  occurrences: Occurrences;
  /** For each of the last runs in a row in which it was filled and varied, the share of its commonest value. */
  reliable: number[];
  /** What it last held, in words. */
  was: string;
}

interface Memory {
  fields: Watched[];
  emptiness?: Emptiness | undefined;
}

/** A field that was reliably filled and varied has gone empty, zero or constant. In an emptied input, all have. */
export const fieldDrift: Check<SourceFacts, Memory> = (seen, known) => {
  const { side, profile } = seen;
  if (profile.error !== undefined) return undefined;
  const whole = side === 'input' && !seen.origin ? watchEmptiness(seen, known?.emptiness) : undefined;
  const alarms: Alarm[] = whole?.alarm ? [{ ...whole.alarm, advice: 'Check whatever supplies it.' }] : [];

  // New code may mean its output to be different.
  const kept = (known?.fields ?? []).filter(
    ({ occurrences }) => side === 'input' || !seen.isCodeNew || occurrences.isAlarmed,
  );
  const unseen = new Map(kept.map((watched) => [watched.name, watched]));
  const fields: Watched[] = [];
  // An emptied source is one fault, so its fields and totals are not judged as well.
  for (const field of seen.isEmptied ? [] : profile.fields) {
    const earlier = unseen.get(field.name);
    if (field.rows === 0 || (earlier?.size === 'many' && field.rows < MANY_ROWS)) continue;
    unseen.delete(field.name);
    const watched = watch(field, earlier);
    fields.push(watched);
    if (watched.occurrences.isAlarmed) alarms.push(alarmOf(seen, field, watched));
  }
  const memory = {
    fields: [...fields, ...unseen.values()].slice(0, 2 * PULSE_LIMITS.profiledFields),
    emptiness: whole?.memory,
  };
  return { memory, alarms, undecided: [...unseen.keys()] };
};

function watch(field: Field, known: Watched | undefined): Watched {
  const size = field.rows >= MANY_ROWS ? 'many' : 'few';
  const watched =
    known?.size === size
      ? known
      : ({ name: field.name, size, occurrences: newOccurrences(), reliable: [], was: '' } satisfies Watched);
  const { occurrences, reliable } = watched;
  const { reliableRuns, degenerateRuns } = NEEDS[size];
  const degeneration = degenerationOf(field);
  if (degeneration) {
    const isChance =
      size === 'many' && degeneration !== 'empty' && Math.max(...reliable) ** field.filled > CHANCE_THRESHOLD;
    const isReportable = occurrences.isAlarmed || (reliable.length >= reliableRuns && !isChance);
    return { ...watched, occurrences: withAbnormalRun(occurrences, isReportable ? degenerateRuns : Infinity) };
  }
  const was = describe(field);
  const isReliable =
    size === 'many' ? isVaried(field) : isLargeNumber(field) && (field.distinct > 1 || was !== watched.was);
  // One run with the same value, such as a rerun, does not reset the history of a single number.
  if (!isReliable)
    return {
      ...watched,
      occurrences: withNormalRun(occurrences),
      reliable: isLargeNumber(field) && size === 'few' ? reliable : [],
      was,
    };
  const share = Math.round((100 * field.commonest) / field.filled) / 100;
  return {
    ...watched,
    occurrences: withNormalRun(occurrences),
    reliable: [...reliable, share].slice(-reliableRuns),
    was,
  };
}

function degenerationOf(field: Field): 'empty' | 'zero' | 'constant' | undefined {
  if (filledShare(field) <= NEARLY_EMPTY) return 'empty';
  if (isAllZero(field)) return 'zero';
  // A constant date is normal, because a batch often covers one day.
  return field.filled >= MANY_ROWS && field.distinct === 1 && !field.types.time ? 'constant' : undefined;
}

function isVaried(field: Field): boolean {
  return filledShare(field) >= WELL_FILLED && field.distinct > 1;
}

function isLargeNumber({ types, rows, zeros, only }: Field): boolean {
  const value = Number(only ?? Infinity);
  return types.number === rows && zeros === 0 && (!Number.isInteger(value) || Math.abs(value) >= FAR_FROM_ZERO);
}

function describe({ only, filled, rows, distinct }: Field): string {
  return rows === 1 && only
    ? only
    : `filled in ${filled} of ${rows} rows, with ${distinct > 1 ? 'varied values' : 'one value'}`;
}

function alarmOf({ name, side, mentions }: SourceFacts, field: Field, { occurrences, was }: Watched): Alarm {
  const degeneration = degenerationOf(field);
  const state = degeneration === 'constant' ? `"${field.only}"` : degeneration;
  const rows = degeneration === 'empty' ? field.rows - field.filled : field.filled;
  const after =
    field.rows === 1 ? `${state}` : `${state} in ${rows === field.rows ? 'all' : `${rows} of`} ${field.rows} rows`;
  return {
    about: field.name,
    severity: side === 'output' || mentions(leafOf(field.name)) ? 'high' : 'low',
    message: `"${field.name}" in ${name} is ${after}. It was ${was}.`,
    advice: ADVICE,
    before: was,
    after,
    lag: occurrences.streak - 1,
  };
}
