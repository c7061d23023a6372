import { type Alarm, type Check, type StepFacts, withoutNumbers } from './rule.ts';

const ADVICE = 'Look into what it says. This resolves when a run of the step no longer says it.';

/** The step itself said that something is amiss. */
export const concern: Check<StepFacts, null> = ({ concerns, error }) => {
  if (error !== null && concerns.length === 0) return undefined;
  const said = [...new Map(concerns.map((text) => [withoutNumbers(text), text]))];
  const alarms = said.map(
    ([about, text]): Alarm => ({
      about,
      severity: 'low',
      message: `The step raised a concern: ${text}`,
      advice: ADVICE,
    }),
  );
  return { memory: null, alarms };
};
