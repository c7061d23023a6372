/** This covers two weekends of an hourly job. */
const REMEMBERED_RUNS = 400;
/** A fault that has cleared by itself this many times is treated as normal for its source. */
export const RECURRENCES_UNTIL_NORMAL = 3;
/** A state that is this frequent tends to come in bursts, so its streak must be twice as long to raise an alarm. */
const OFTEN = 0.15;
/** How unlikely something must be, going by the past, before it is called a fault. */
export const CHANCE_THRESHOLD = 0.002;

/** The history of an abnormal state, such as being empty. */
export interface Occurrences {
  /**
   * One letter for each run, oldest first: `g` is a normal run, `o` an abnormal run with no alarm, and `x` a whole
   * streak that raised an alarm.
   */
  marks: string;
  /** The length of the current streak of abnormal runs, which is not yet in `marks`. */
  streak: number;
  isAlarmed: boolean;
}

export function newOccurrences(abnormalRuns = 0): Occurrences {
  return { marks: 'o'.repeat(abnormalRuns), streak: 0, isAlarmed: false };
}

export function withNormalRun({ marks, streak, isAlarmed }: Occurrences): Occurrences {
  const spell = isAlarmed ? 'x' : 'o'.repeat(Math.min(streak, REMEMBERED_RUNS));
  return { marks: `${marks}${spell}g`.slice(-REMEMBERED_RUNS), streak: 0, isAlarmed: false };
}

/** `least` is the streak that raises an alarm if the state has never occurred before. With Infinity, none does. */
export function withAbnormalRun(occurrences: Occurrences, least: number): Occurrences {
  const streak = occurrences.streak + 1;
  return { ...occurrences, streak, isAlarmed: streak >= Math.max(least, streakNeeded(occurrences)) };
}

export function normalRuns({ marks }: Occurrences): number {
  return marks.replace(/[^g]/g, '').length;
}

/** Whether the state has come and gone before, since the first normal run. */
export function hasOccurred({ marks }: Occurrences): boolean {
  return /g.*[ox]/.test(marks);
}

/** Returns the shortest streak of abnormal runs that the history makes unlikely. */
function streakNeeded(occurrences: Occurrences): number {
  // Abnormal runs at the very start are ignored, because a new source is often empty until it gets going.
  const marks = occurrences.marks.replace(/^o+(?=g{10})/, '');
  const spells = marks.replace(/[^x]/g, '').length;
  const odd = marks.replace(/[^o]/g, '').length + (spells >= RECURRENCES_UNTIL_NORMAL ? spells : 0);
  if (odd === 0) return 1;
  const rate = Math.min(odd / marks.length, 0.95);
  const longest = Math.max(...marks.split(/[^o]/).map((spell) => spell.length));
  const unlikely = Math.max(longest + 2, Math.ceil(Math.log(CHANCE_THRESHOLD) / Math.log(rate)));
  return rate > OFTEN ? 2 * unlikely : unlikely;
}
