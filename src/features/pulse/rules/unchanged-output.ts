import { count, list } from '../../../core/text/words.ts';
import { advance, isCount, newRhythm, type Rhythm } from './rhythm.ts';
import type { Check, SourceSeen } from './rule.ts';

interface Memory {
  /** Of the runs in which its inputs moved. */
  rhythm: Rhythm;
  /** The inputs that have moved each time that it did. While one of them rests, it has reason to. */
  drivers?: string[];
  /** The inputs that have gained or lost rows each time. A count may be of those, and rest while their values move. */
  counted?: string[];
}

const ADVICE = 'Look for a cache, a fixed date or path, or a fallback that has taken over.';

/** The inputs moved, and the output that used to follow them did not. */
export const unchangedOutput: Check<SourceSeen, Memory> = (seen, known) => {
  const { name, side, profile, at, movedInputs, resizedInputs } = seen;
  if (side !== 'output' || seen.isEmptied || profile.error !== undefined) return undefined;
  if (!known) return { memory: { rhythm: newRhythm(profile.digest, at) }, alarms: [] };

  const { drivers = movedInputs, counted = resizedInputs } = known;
  const hasMoved = profile.digest !== known.rhythm.digest;
  const moved = drivers.filter((input) => movedInputs.includes(input));
  if (!hasMoved && (movedInputs.length === 0 || moved.length < drivers.length)) return undefined;
  const resized = counted.filter((input) => resizedInputs.includes(input));
  if (!hasMoved && isCount(profile) && resized.length < counted.length) return undefined;
  if (movedInputs.length === 0) {
    const rhythm = { ...known.rhythm, digest: profile.digest, repeats: 0, isStalled: false };
    return { memory: { ...known, rhythm }, alarms: [] };
  }

  const rhythm = advance(known.rhythm, profile, at);
  const memory = hasMoved ? { rhythm, drivers: moved, counted: resized } : { ...known, rhythm };
  if (!rhythm.isStalled) return { memory, alarms: [] };
  const before = `followed its inputs in ${count(rhythm.beats.length, 'run')}`;
  const after = `the same for ${count(rhythm.repeats, 'run')}`;
  const message = `${name} has been ${after}, timestamps aside, while ${list(movedInputs)} changed. It used to follow.`;
  return { memory, alarms: [{ severity: 'high', message, advice: ADVICE, before, after, lag: rhythm.repeats - 1 }] };
};
