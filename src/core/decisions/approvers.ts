import type { Actor } from '../access/actor.ts';
import { includesPerson, isSamePerson } from '../access/people.ts';
import { type CountersignError, refusal } from '../errors.ts';
import { count, list } from '../text/words.ts';
import type { Answer } from './answers.ts';
import { answersOf, firstApproval } from './answers.ts';
import type { Decision, Question } from './decision.ts';

/** Who must answer a gate. It is fixed when the question is asked, from what the run started with. */
export interface ApprovalRules {
  /** How many different people must approve. */
  approvals: number;
  /** The people who may answer, with groups expanded. If it is absent, any person may. */
  approvers?: string[];
  /** Under `prevent_self_review`, the name of whoever started the run. */
  startedBy?: string;
}

export function approvalRulesOf(question: Question): ApprovalRules | undefined {
  return question.kind === 'checkpoint' ? question.rules : undefined;
}

/** Whether the gate's rules let someone of this name answer. */
function admitsName(question: Question, name: string): boolean {
  return whyNotApprover(question, { kind: 'person', name }) === undefined;
}

/** Whether a gate's rules leave no room for an agent or a program, whatever its `answer_by` says. */
export function needsPeople(question: Question): boolean {
  const { approvals = 1, approvers } = approvalRulesOf(question) ?? {};
  return approvers !== undefined || approvals > 1;
}

export function whyNotNamed(question: Question, name: string): CountersignError | undefined {
  const { approvers } = approvalRulesOf(question) ?? {};
  if (!approvers || includesPerson(approvers, name)) return undefined;
  return notApprover(`${name} is not an approver of ${question.id}.`, `Its approvers are ${list(approvers)}.`);
}

export function whyNotApprover(
  question: Question,
  { kind, name }: Pick<Actor, 'kind' | 'name'>,
): CountersignError | undefined {
  const { id } = question;
  const { startedBy } = approvalRulesOf(question) ?? {};
  if (kind !== 'person' && needsPeople(question))
    return notApprover(`Only people count as approvers of ${id}.`, 'Ask a person.');
  if (startedBy !== undefined && isSamePerson(startedBy, name))
    return notApprover(`${name} started this run, so cannot answer ${id} (prevent_self_review).`, 'Ask someone else.');
  return whyNotNamed(question, name);
}

function notApprover(message: string, hint: string): CountersignError {
  return refusal('not_approver', message, hint);
}

export function hasAnswered(decision: Decision, name: string): boolean {
  return answersOf(decision).some(({ by }) => isSamePerson(by.name, name));
}

/** Whether a decision still waits for an answer that the person of this name can give. */
export function waitsForPerson(decision: Decision, name: string): boolean {
  const isOpenToPeople = decision.status === 'open' && decision.answerBy.includes('person');
  return isOpenToPeople && admitsName(decision, name) && !hasAnswered(decision, name);
}

/** What "mine" lists: an open decision that waits for a person, or a closed one that they answered. */
export function isPersonsOwn(decision: Decision, name: string): boolean {
  return decision.status === 'open' ? waitsForPerson(decision, name) : hasAnswered(decision, name);
}

/** The named approvers who can still answer. Undefined if the gate names none. */
export function awaitedApprovers(decision: Decision): string[] | undefined {
  return approvalRulesOf(decision)?.approvers?.filter((name) => waitsForPerson(decision, name));
}

export function isAccepting({ options }: Question, option: string): boolean {
  return options.some(({ id, accepts }) => id === option && accepts);
}

/**
 * Why an answer cannot be added to the approvals so far. Someone who has approved may still say no, which ends the
 * decision.
 */
export function whyNotCounted(decision: Decision, name: string, option: string): CountersignError | undefined {
  const { id } = decision;
  const first = firstApproval(decision);
  if (!first || !isAccepting(decision, option)) return undefined;
  if (hasAnswered(decision, name))
    return refusal(
      'already_answered',
      `${name} has already approved ${id}, and one person counts once.`,
      describeProgress(decision),
    );
  return first.option === option ? undefined : answersDiffer(id, first, `chose "${first.option}"`);
}

/** `difference` says what the first approver did, and follows their name. */
export function answersDiffer(id: string, first: Answer, difference: string): CountersignError {
  const message = `All the approvals of ${id} must be the same, and ${first.by.name} ${difference}.`;
  return refusal(
    'answers_differ',
    message,
    'Read it again and approve the same, or give an answer that does not pass.',
  );
}

/** Whether one more answer, with this option, decides the question. */
export function decides(decision: Decision, option: string): boolean {
  return (
    !isAccepting(decision, option) || answersOf(decision).length + 1 >= (approvalRulesOf(decision)?.approvals ?? 1)
  );
}

/** Explains, with the way out, if `prevent_self_review` leaves a gate fewer approvers than it needs. */
export function whyTooFewApprovers(question: Question): string | undefined {
  const { approvals = 1, approvers, startedBy } = approvalRulesOf(question) ?? {};
  if (!approvers || approvers.filter((name) => admitsName(question, name)).length >= approvals) return undefined;
  const problem = `"${question.step}" cannot get ${count(approvals, 'approval')}, since ${startedBy} started the run and may not answer.`;
  return `${problem} Run "countersign cancel ${question.run}", and have someone who is not an approver start it again.`;
}

/** What an open decision still needs, in words. Undefined if any one person's answer will do. */
export function describeProgress(decision: Decision): string | undefined {
  const rules = approvalRulesOf(decision);
  if (!rules || decision.status !== 'open') return undefined;
  const shortage = whyTooFewApprovers(decision);
  if (shortage) return shortage;
  const given = answersOf(decision).map(({ by }) => by.name);
  const awaited = awaitedApprovers(decision);
  const missing = rules.approvals - given.length;
  const anyone = rules.startedBy === undefined ? '' : ` from anyone but ${rules.startedBy}`;
  const from = awaited ? ` from ${awaited.length > missing ? 'any of ' : ''}${list(awaited)}` : anyone;
  return given.length > 0
    ? `Approved by ${list(given)}. It needs ${count(missing, 'more approval')}${from}.`
    : `It needs ${count(missing, 'approval')}${from}.`;
}
