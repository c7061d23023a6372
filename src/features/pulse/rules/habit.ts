const REMEMBERED_RUNS = 100;
/** What has cleared by itself this often is a habit, and no longer news. */
export const TIMES_TO_A_HABIT = 3;
const OFTEN = 0.15;
/** How unlikely something must be, going by the past, before it is called a fault. */
export const BY_CHANCE = 0.002;

/** How often something odd, such as being empty, has happened. */
export interface Habit {
  /** Oldest first: `g` for a good run, `o` for an odd one that raised nothing, `x` for a whole spell that did. */
  marks: string;
  /** The odd runs in a row just now, which are not among the marks. */
  streak: number;
  isAlarmed: boolean;
}

export function newHabit(oddRuns = 0): Habit {
  return { marks: 'o'.repeat(oddRuns), streak: 0, isAlarmed: false };
}

export function goodRun({ marks, streak, isAlarmed }: Habit): Habit {
  const spell = isAlarmed ? 'x' : 'o'.repeat(Math.min(streak, REMEMBERED_RUNS));
  return { marks: `${marks}${spell}g`.slice(-REMEMBERED_RUNS), streak: 0, isAlarmed: false };
}

/** `least` is the streak that raises an alarm where this has never happened; Infinity raises none. */
export function oddRun(habit: Habit, least: number): Habit {
  const streak = habit.streak + 1;
  return { ...habit, streak, isAlarmed: streak >= Math.max(least, patience(habit)) };
}

export function goodRuns({ marks }: Habit): number {
  return marks.replace(/[^g]/g, '').length;
}

/** The shortest streak that its past does not explain. */
function patience(habit: Habit): number {
  // What was empty only until it got going has no habit of it.
  const marks = habit.marks.replace(/^o+(?=g{10})/, '');
  const spells = marks.replace(/[^x]/g, '').length;
  const odd = marks.replace(/[^o]/g, '').length + (spells >= TIMES_TO_A_HABIT ? spells : 0);
  if (odd === 0) return 1;
  if (odd / marks.length > OFTEN) return Infinity;
  const longest = Math.max(...marks.split(/[^o]/).map((spell) => spell.length));
  return Math.max(longest + 1, Math.ceil(Math.log(BY_CHANCE) / Math.log(odd / marks.length)));
}
