import { count } from '../../../core/text/words.ts';
import { type Experience, hasCollapsed, withAnotherRun } from '../drift/judge/learning.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import type { Alarm, Check, SourceFacts } from './rule.ts';

export const LINE_COUNT = 'line-count';

interface Memory {
  experience: Experience;
  /** The number of lines in each of the latest sound runs. */
  lines: number[];
}

/** Plain text has lost nearly all of its lines. A smaller change in the length of a text says little. */
export const lineCount: Check<SourceFacts, Memory> = (seen, known) => {
  const { name, side, profile, at } = seen;
  if (seen.isEmptied || profile.error !== undefined) return undefined;
  if (profile.format !== 'text' && !known) return undefined;
  const experience = withAnotherRun(known?.experience, at);
  const past = known?.lines ?? [];
  const isExpected = profile.format !== 'text' || (side === 'output' && seen.isCodeNew) || seen.accepts();
  if (!known || isExpected || !hasCollapsed(profile.rows, past, known.experience))
    return { memory: { experience, lines: [...past, profile.rows].slice(-PULSE_LIMITS.historyRuns) }, alarms: [] };

  const [before, after] = [`at least ${count(Math.min(...past), 'line')}`, count(profile.rows, 'line')];
  const alarm: Alarm = {
    rule: 'volume-drift',
    severity: 'high',
    message: `${name} has fallen to ${after} (usually ${before}).`,
    advice: 'Check whether the source sent everything. If it is meant to be so, dismiss this.',
    before,
    after,
    chart: { table: '', statistic: 'rows', measure: 'lines' },
  };
  return { memory: { experience, lines: past }, alarms: [alarm] };
};
