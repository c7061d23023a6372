import { type Check, type Outcome, type StepFacts, withoutNumbers } from './rule.ts';

const LET_IT_FAIL = 'Mend the cause, and have the step exit with an error when it meets one.';

/** Success, beside a traceback, an error payload or a failed check. It needs no history. */
export const swallowedError: Check<StepFacts, null> = ({ error, crash, sources, ignoredChecks }) => {
  if (error !== null && ignoredChecks.length === 0) return undefined;
  const payload = sources.find(({ side, profile }) => side === 'output' && profile.error !== undefined);
  const alarm = (about: string, message: string, after: string, advice = LET_IT_FAIL): Outcome<null> => ({
    memory: null,
    alarms: [{ about, severity: 'high', message, advice, after }],
  });

  const [check] = ignoredChecks;
  if (check !== undefined) {
    const message = `It exited 0 and failed a check, and the run went on as if it had not: ${error}`;
    return alarm(check, message, error ?? '', 'Mend the step, or take "on_error: continue" off it.');
  }
  if (payload) {
    const said = payload.profile.error ?? '';
    return alarm(payload.name, `The step succeeded, but ${payload.name} holds an error: ${said}`, said);
  }
  if (!crash) return { memory: null, alarms: [] };
  const [kind = ''] = crash.text.split(':');
  return alarm(
    `${crash.log}:${withoutNumbers(kind)}`,
    `The step succeeded, but ${crash.log} shows a crash: ${crash.text}`,
    crash.text,
  );
};
