import { type Emptiness, watchEmptiness } from './history/emptiness.ts';
import type { Check, SourceFacts } from './rule.ts';

const ADVICE = 'Find out why it got nothing. If having nothing is normal for this step, give it "may_be_empty: true".';

/** The step succeeded and left nothing, where there used to be content. */
export const emptyOutput: Check<SourceFacts, Emptiness> = (seen, known) => {
  if (seen.side !== 'output' || seen.profile.error !== undefined) return undefined;
  const { memory, alarm } = watchEmptiness(seen, known);
  if (!alarm) return { memory, alarms: [] };
  return { memory, alarms: [{ ...alarm, message: `The step succeeded, but ${alarm.message}`, advice: ADVICE }] };
};
