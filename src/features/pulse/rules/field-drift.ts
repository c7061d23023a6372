import { LIMITS } from '../../../core/limits.ts';
import { type Field, filledShare, isAllZero, WELL_FILLED } from '../profile/profile.ts';
import { type Emptiness, watchEmptiness } from './emptiness.ts';
import { BY_CHANCE, goodRun, type Habit, newHabit, oddRun } from './habit.ts';
import { type Alarm, type Check, leafOf, type SourceSeen } from './rule.ts';

/** With fewer rows, a run says little by itself. Only numbers are then watched, and for longer. */
const MANY_ROWS = 5;
const NEEDS = { many: { reliableRuns: 5, deadRuns: 1 }, few: { reliableRuns: 10, deadRuns: 3 } };
const NEARLY_EMPTY = 0.1;
/** A smaller count may come to zero in the ordinary way. */
const FAR_FROM_ZERO = 20;
const ADVICE = 'Check the source, and what the step makes of this field. If it is meant to be so, dismiss this.';

interface Watched {
  name: string;
  size: keyof typeof NEEDS;
  habit: Habit;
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
export const fieldDrift: Check<SourceSeen, Memory> = (seen, known) => {
  const { side, profile } = seen;
  if (profile.error !== undefined) return undefined;
  const whole = side === 'input' && !seen.origin ? watchEmptiness(seen, known?.emptiness) : undefined;
  const alarms: Alarm[] = whole?.alarm ? [{ ...whole.alarm, advice: 'Check whatever supplies it.' }] : [];

  // New code may mean its output to be different.
  const kept = (known?.fields ?? []).filter(({ habit }) => side === 'input' || !seen.isCodeNew || habit.isAlarmed);
  const unseen = new Map(kept.map((watched) => [watched.name, watched]));
  const fields: Watched[] = [];
  // A total of no records is zero, and says nothing more than that there are none.
  for (const field of seen.isEmptied ? [] : profile.fields) {
    const earlier = unseen.get(field.name);
    if (field.rows === 0 || (earlier?.size === 'many' && field.rows < MANY_ROWS)) continue;
    unseen.delete(field.name);
    const watched = watch(field, earlier);
    fields.push(watched);
    if (watched.habit.isAlarmed) alarms.push(alarmOf(seen, field, watched));
  }
  const memory = {
    fields: [...fields, ...unseen.values()].slice(0, 2 * LIMITS.profiledFields),
    emptiness: whole?.memory,
  };
  return { memory, alarms, undecided: [...unseen.keys()] };
};

function watch(field: Field, known: Watched | undefined): Watched {
  const size = field.rows >= MANY_ROWS ? 'many' : 'few';
  const watched =
    known?.size === size
      ? known
      : ({ name: field.name, size, habit: newHabit(), reliable: [], was: '' } satisfies Watched);
  const { habit, reliable } = watched;
  const { reliableRuns, deadRuns } = NEEDS[size];
  const death = deathOf(field);
  if (death) {
    const isChance = size === 'many' && death !== 'empty' && Math.max(...reliable) ** field.filled > BY_CHANCE;
    const isNews = habit.isAlarmed || (reliable.length >= reliableRuns && !isChance);
    return { ...watched, habit: oddRun(habit, isNews ? deadRuns : Infinity) };
  }
  const was = describe(field);
  const isReliable =
    size === 'many' ? isVaried(field) : isLargeNumber(field) && (field.distinct > 1 || was !== watched.was);
  // One quiet run, such as a rerun, does not undo what is known of a lone number.
  if (!isReliable)
    return { ...watched, habit: goodRun(habit), reliable: isLargeNumber(field) && size === 'few' ? reliable : [], was };
  const share = Math.round((100 * field.commonest) / field.filled) / 100;
  return { ...watched, habit: goodRun(habit), reliable: [...reliable, share].slice(-reliableRuns), was };
}

function deathOf(field: Field): 'empty' | 'zero' | 'constant' | undefined {
  if (filledShare(field) <= NEARLY_EMPTY) return 'empty';
  if (isAllZero(field)) return 'zero';
  // A batch may well have one date.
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

function alarmOf({ name, side, mentions }: SourceSeen, field: Field, { habit, was }: Watched): Alarm {
  const death = deathOf(field);
  const state = death === 'constant' ? `"${field.only}"` : death;
  const rows = death === 'empty' ? field.rows - field.filled : field.filled;
  const after =
    field.rows === 1 ? `${state}` : `${state} in ${rows === field.rows ? 'all' : `${rows} of`} ${field.rows} rows`;
  return {
    about: field.name,
    severity: side === 'output' || mentions(leafOf(field.name)) ? 'high' : 'low',
    message: `"${field.name}" in ${name} is ${after}. It was ${was}.`,
    advice: ADVICE,
    before: was,
    after,
    lag: habit.streak - 1,
  };
}
