import { count } from '../../../core/text/words.ts';
import { formatDuration } from '../../../core/time/duration.ts';
import { advance, type Cadence, newCadence, usualInterval } from './history/cadence.ts';
import type { Check, SourceFacts } from './rule.ts';

/**
 * An input that used to change has stopped changing. An output is watched too if it changes while the step's known
 * inputs do not, because it then comes from a source that Pulse cannot see.
 */
export const staleSource: Check<SourceFacts, Cadence> = (seen, known) => {
  const { name, side, profile, at } = seen;
  // An earlier step's output is judged at that step.
  if (seen.origin || seen.isEmptied || profile.error !== undefined) return undefined;
  const followsInputs = side === 'output' && seen.movedInputs.length > 0;
  if (!known || followsInputs) return { memory: newCadence(profile.digest, at), alarms: [] };

  const memory = advance(known, profile, at);
  if (!memory.isStalled) return { memory, alarms: [] };
  const before = `changed about every ${formatDuration(usualInterval(memory))}`;
  const after = `the same for ${count(memory.repeats, 'run')}, over ${formatDuration(at - memory.changedAt)}`;
  const advice = 'Check whether the source has stopped, has moved, or is being served from a cache.';
  const message = `${name} has been ${after}, timestamps aside. Until then it ${before}.`;
  return { memory, alarms: [{ severity: 'high', message, advice, before, after, lag: memory.repeats - 1 }] };
};
