import { count, list } from '../../../core/text/words.ts';
import { advance, type Cadence, isCount, newCadence } from './history/cadence.ts';
import type { Check, SourceFacts } from './rule.ts';

interface Memory {
  /** Of the runs in which its inputs moved. */
  cadence: Cadence;
  /** The inputs that changed whenever the output did. While one of them stays the same, the output may too. */
  drivers?: string[];
  /**
   * The inputs whose number of rows changed whenever the output did. If the output is a row count, it is not reported
   * while those numbers stay the same.
   */
  counted?: string[];
}

const ADVICE = 'Look for a cache, a fixed date or path, or a fallback that has taken over.';

/** The inputs moved, and the output that used to follow them did not. */
export const unchangedOutput: Check<SourceFacts, Memory> = (seen, known) => {
  const { name, side, profile, at, movedInputs, resizedInputs } = seen;
  if (side !== 'output' || seen.isEmptied || profile.error !== undefined) return undefined;
  if (!known) return { memory: { cadence: newCadence(profile.digest, at) }, alarms: [] };

  const { drivers = movedInputs, counted = resizedInputs } = known;
  const hasMoved = profile.digest !== known.cadence.digest;
  const moved = drivers.filter((input) => movedInputs.includes(input));
  if (!hasMoved && (movedInputs.length === 0 || moved.length < drivers.length)) return undefined;
  const resized = counted.filter((input) => resizedInputs.includes(input));
  if (!hasMoved && isCount(profile) && resized.length < counted.length) return undefined;
  if (movedInputs.length === 0) {
    const cadence = { ...known.cadence, digest: profile.digest, repeats: 0, isStalled: false };
    return { memory: { ...known, cadence }, alarms: [] };
  }

  const cadence = advance(known.cadence, profile, at);
  const memory = hasMoved ? { cadence, drivers: moved, counted: resized } : { ...known, cadence };
  if (!cadence.isStalled) return { memory, alarms: [] };
  const before = `followed its inputs in ${count(cadence.changes.length, 'run')}`;
  const after = `the same for ${count(cadence.repeats, 'run')}`;
  const message = `${name} has been ${after}, timestamps aside, while ${list(movedInputs)} changed. It used to follow.`;
  return { memory, alarms: [{ severity: 'high', message, advice: ADVICE, before, after, lag: cadence.repeats - 1 }] };
};
