import { count } from '../../../../core/text/words.ts';
import { UNIT_MS } from '../../../../core/time/duration.ts';
import type { Profile } from '../../profile/profile.ts';
import type { Alarm, SourceFacts } from '../rule.ts';
import {
  hasOccurred,
  newOccurrences,
  normalRuns,
  type Occurrences,
  withAbnormalRun,
  withNormalRun,
} from './occurrences.ts';

/** Content is expected once a source has had some in this many runs. Before that, it may have been the exception. */
export const USUAL_AFTER_RUNS = 3;
/**
 * The longest gap that is learnt as normal. A first gap may be a weekend, from Friday evening to Monday morning, and a
 * later one a long weekend. A longer gap was an outage.
 */
const QUIET_SPELL_MS = { first: 2.75 * UNIT_MS.d, later: 3.5 * UNIT_MS.d };

export interface Emptiness {
  occurrences: Occurrences;
  /**
   * The longest list in the last run that had content. If this list is null, the file counts as empty whatever else it
   * holds.
   */
  mainList?: string | undefined;
  /** How much it held then. */
  content: [amount: number, unit: string];
  /** The fewest and the most rows that it has had. */
  range: [number, number];
  /** When the latest spell without content began, and whether the file was missing in it. */
  spell?: { since: number; isMissing: boolean } | undefined;
  /**
   * The runs in its only short gap so far. One gap does not tell a quiet source from one that breaks, so the next is still
   * reported, as `low` until it has clearly lasted longer.
   */
  onlyGap?: number | undefined;
}

/** Follows whether a source has content. The alarm is for one that usually has, and now has none. */
export function watchEmptiness(
  seen: SourceFacts,
  known: Emptiness | undefined,
): { memory: Emptiness; alarm?: Omit<Alarm, 'advice'> } {
  const { name, profile, at } = seen;
  const occurrences = known?.occurrences ?? newOccurrences(seen.earlierRuns);
  const lists = new Map(profile.lists);
  const main = known?.mainList;
  const isMainNull = profile.fields.some((field) => field.name === main && field.filled === 0);
  if (!profile.isEmpty && !isMainNull) {
    const { rows } = profile;
    const mainList = [...lists].find(([, length]) => length === rows)?.[0];
    const [fewest, most] = known && normalRuns(occurrences) > 0 ? known.range : [rows, rows];
    const range: Emptiness['range'] = [Math.min(fewest, rows), Math.max(most, rows)];
    // A short gap that ends by itself is learnt as something that the source does.
    const spell = known?.spell;
    const longest = QUIET_SPELL_MS[hasOccurred(occurrences) ? 'later' : 'first'];
    const wasQuiet = spell !== undefined && at - spell.since <= longest && !spell.isMissing && !seen.isCodeNew;
    const learnt = withNormalRun(wasQuiet ? { ...occurrences, isAlarmed: false } : occurrences);
    const isFirstGap = wasQuiet && occurrences.isAlarmed && !hasOccurred(occurrences);
    const onlyGap = occurrences.streak === 0 ? known?.onlyGap : isFirstGap ? occurrences.streak : undefined;
    return { memory: { occurrences: learnt, mainList, content: contentOf(profile), range, spell, onlyGap } };
  }

  const isWatched = normalRuns(occurrences) >= USUAL_AFTER_RUNS && !seen.mayBeEmpty();
  const isMissing = profile.format === 'missing';
  const spell = { since: occurrences.streak > 0 ? (known?.spell?.since ?? 0) : at, isMissing };
  const abnormal = withAbnormalRun(occurrences, isWatched ? 1 : Infinity);
  // A file that is sometimes empty has not thereby shown that it may be missing.
  const isNewlyMissing = isWatched && isMissing && known?.spell?.isMissing === false;
  const isSecondGap = isWatched && known?.onlyGap !== undefined;
  const isAlarmed = abnormal.isAlarmed || isNewlyMissing || isSecondGap || (isWatched && occurrences.isAlarmed);
  const memory = {
    content: [0, ''] as Emptiness['content'],
    range: [0, 0] as Emptiness['range'],
    ...known,
    spell,
    occurrences: { ...abnormal, isAlarmed },
  };
  if (!memory.occurrences.isAlarmed) return { memory };
  const after = describeNothing(profile, main);
  const [fewest, most] = memory.range;
  // A count that varies between one and a few rows will sometimes be zero by chance.
  const isFew = fewest <= 2 && most >= 2 * fewest && profile.format !== 'text';
  const isLikeFirstGap = isSecondGap && !isMissing && abnormal.streak <= (known?.onlyGap ?? 0) + 1;
  const severity = isFew || isLikeFirstGap ? 'low' : 'high';
  const before = count(...memory.content);
  const message = `${name} ${after}, where it used to have ${before}.`;
  const lag = memory.occurrences.streak - 1;
  return { memory, alarm: { severity, message, before, after, lag, mayBeNormal: isLikeFirstGap } };
}

function contentOf({ format, rows, bytes, sampled }: Profile): Emptiness['content'] {
  if (format === 'binary' || sampled) return [bytes, 'byte'];
  return [rows, format === 'text' ? 'line' : format === 'json' ? 'record' : 'row'];
}

function describeNothing({ format }: Profile, main: string | undefined): string {
  if (format === 'missing') return 'is not there';
  if (format === 'table') return 'has a header and no rows';
  return format === 'json' && main ? `has nothing in "${main}"` : 'is empty';
}
