import { type Actor, ENGINE, TIMER } from '../../../core/access/actor.ts';
import { fieldsOf } from '../../../core/decisions/answers.ts';
import { approvalRulesOf, isAccepting, whyNotApprover } from '../../../core/decisions/approvers.ts';
import { type Question, timerOf } from '../../../core/decisions/decision.ts';
import { defaultsOf } from '../../../core/decisions/form/field.ts';
import { resolveValues } from '../../../core/decisions/form/values.ts';
import { CountersignError } from '../../../core/errors.ts';
import { parseValue } from '../../../core/expression/template.ts';
import type { Event } from '../../../core/journal/events.ts';
import { orElse } from '../../../core/next/command.ts';
import type { Visit } from '../../../core/next/state.ts';
import { count, list, suggest, truncate } from '../../../core/text/words.ts';
import type { WaitStarted } from '../../../core/waiting/events.ts';
import { newId } from '../../../host/ids.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import { declaredNames } from '../model/explain-check.ts';
import { fullName } from '../model/step-names.ts';
import { answerOf } from '../model/test-case.ts';
import type { GivenAnswer } from '../model/test-schema.ts';
import type { CorrectingAnswer } from './corrections.ts';
import { standInFor } from './stand-ins.ts';
import type { TestRun } from './test-run.ts';

const CHANNEL = 'test';
const QUESTION_CHARACTERS = 200;

/** Gives a run at once whatever it has just begun to wait for: an answer, a signal, or the end of a delay. */
export function replyTo(test: TestRun, run: ActiveRun, event: Event): void {
  if (event.type === 'decision.opened') answer(test, run, event.question);
  if (event.type === 'wait.started') endWait(test, run, event);
  if (event.type === 'step.retried' || (event.type === 'attempt.finished' && event.status === 'failed')) {
    const { step } = run.state.visits.get(event.path) as Visit;
    if ('retry' in step) test.skipTo(test.clock.now() + step.retry.delayMs);
  }
}

function endWait(test: TestRun, run: ActiveRun, { path, signal, until }: WaitStarted): void {
  const visit = run.state.visits.get(path) as Visit;
  const { json = null, timed_out } = standInFor(test, run, visit, 0) ?? {};
  if (!signal || timed_out) {
    test.skipTo(until ?? 0);
    return;
  }
  const declared = declaredNames(test.suite.loader.compiled.get(run.state.workflow.name));
  orElse(
    () => {
      // A sender often quotes something that the run told it, such as a commit, so the data can have expressions.
      const data = parseValue(json, declared).evaluate(run.context({ scope: visit.scope }));
      run.ledger.stage({ type: 'signal.delivered', path, signal: newId('s'), sender: ENGINE, data });
    },
    (cause) => test.fail(['steps', visit.step.id], cause),
  );
}

function answer(test: TestRun, run: ActiveRun, question: Question): void {
  if (question.path === null) return;
  const name = fullName(run.state.created, question.address);
  const key = test.answers.keyFor(name);
  const timer = timerOf(question);
  const byTimer = timer && { option: timer.option, by: 'timer' };
  const given = key === undefined ? byTimer : test.answers.take(key);
  const options = question.options.map(({ id }) => id);
  if (given === undefined) {
    const asked = `"${truncate(question.message, QUESTION_CHARACTERS)}"`;
    const short = key ?? test.suite.names.shortest(name);
    const problem =
      key === undefined
        ? `"${short}" asks ${asked}, and the test has no answer.\nAdd answers: { ${short}: ${options[0]} }.`
        : `"${key}" has ${count(test.answers.timesTaken(key) - 1, 'answer')}, and asks again: ${asked}\nAdd one to the list.`;
    test.fail(['answers', short], `${problem} Its options are ${list(options)}.`);
    return;
  }
  const refuse = (error: CountersignError): void => {
    const message = `The answer to "${key}" is refused. ${error.message}\n${error.hint ?? 'Correct it in the test.'}`;
    test.fail(['answers', key ?? ''], message.replaceAll(question.id, `"${question.step}"`));
  };
  try {
    const { event, by } = checkAnswer(test, question, given);
    const { text } = answerOf(given);
    if (text === undefined) run.ledger.stage(event, by);
    else test.corrections.push({ event, by, text, refuse });
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    refuse(error);
  }
}

/** One answer stands for all the approvals and passkeys that a gate needs. It exists only in the test's own store. */
function checkAnswer(test: TestRun, question: Question, given: GivenAnswer): Pick<CorrectingAnswer, 'event' | 'by'> {
  const { option, note, inputs, by: who } = answerOf(given);
  const { id, options, answerBy } = question;
  const refuse = (problem: string, hint: string): CountersignError => new CountersignError('usage', problem, { hint });
  const choice = options.find((known) => known.id === option);
  const ids = options.map((known) => known.id);
  if (!choice) throw refuse(`It has no option "${option}".`, suggest(option, ids));
  const decided = { type: 'decision.decided', decision: id, option, note: note?.trim() ? note : null } as const;

  if (who === 'timer') {
    const timer = timerOf(question);
    if (timer?.option !== option) throw refuse(`No timer chooses "${option}" there.`, 'Leave out "by".');
    test.skipTo(test.clock.now() + timer.afterMs);
    return { event: decided, by: TIMER };
  }
  const by = answererOf(question, who);
  if (!answerBy.some((kind) => kind === by.kind)) throw refuse(`Only ${list(answerBy)} may answer it.`, 'Change "by".');
  const notApprover = whyNotApprover(question, by);
  if (notApprover) throw notApprover;
  if (choice.needsNote && !decided.note)
    throw refuse(`The option "${option}" needs a note.`, `Write { option: ${option}, note: … }.`);
  const fields = fieldsOf(question);
  const values = resolveValues(
    fields,
    { inputs },
    { fallbacks: defaultsOf(fields), needsAll: isAccepting(question, option) },
  );
  return { event: { ...decided, ...(fields.length > 0 && { inputs: values }) }, by };
}

function answererOf(question: Question, who: string | undefined): Actor {
  const kind = who ?? (question.answerBy.includes('person') ? undefined : question.answerBy[0]);
  if (kind === 'agent' || kind === 'program') return { kind, name: CHANNEL, channel: CHANNEL };
  return { kind: 'person', name: who ?? approvalRulesOf(question)?.approvers?.[0] ?? CHANNEL, channel: CHANNEL };
}
