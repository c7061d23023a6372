import { expandGroups } from '../access/people.ts';
import type { ApprovalRules } from '../decisions/approvers.ts';
import type { AboutStep, BlocksRun, Choice, Content, Question, QuestionKind } from '../decisions/decision.ts';
import type { Field } from '../decisions/form/field.ts';
import { sha256 } from '../hash.ts';
import { spelledJson } from '../json/spelling.ts';
import { starterOf } from '../runs/run-events.ts';
import type { AttemptRecord } from '../runs/run-history.ts';
import { truncate } from '../text/words.ts';
import { accepts, consents, passes } from '../workflow/gate-options.ts';
import type { CheckpointStep, Option, TaskStep } from '../workflow/workflow.ts';
import { authorsOf } from './consent/approvals.ts';
import { editableIn } from './consent/corrections.ts';
import { itemsAround, whatStops } from './items.ts';
import { itemOf, type RunState, type Scope, type Visit } from './state.ts';

/** A question without its id, which the engine assigns. */
export type Draft<K extends QuestionKind = QuestionKind> = { [Kind in K]: Omit<Question<Kind>, 'id'> }[K];

const ITEM_CHARACTERS = 300;

function stopChoice({ scope }: Visit): Choice {
  return { id: 'stop', label: `Stop ${whatStops(scope)}`, effect: `stops ${whatStops(scope)}` };
}

/** The fields shared by all questions that a visit waits for. */
function askedAt(
  { created }: RunState,
  { step, path, scope }: Visit,
): BlocksRun & Pick<Question, 'workflow' | 'answerBy'> {
  return {
    workflow: created.workflow,
    run: created.run,
    path,
    step: step.id,
    address: step.address,
    ...itemField(scope),
    ...((created.inItem || itemsAround(scope).length > 0) && { independent: true }),
    answerBy: ['person'],
  };
}

export function itemField(scope: Scope): Pick<AboutStep, 'item'> {
  const item = itemOf(scope);
  return item === undefined ? {} : { item: truncate(spelledJson(item), ITEM_CHARACTERS) };
}

export function yieldQuestion(
  state: RunState,
  visit: Visit<TaskStep>,
  asked: Pick<Question<'yield'>, 'id' | 'message' | 'options' | 'content'>,
): Question {
  return { ...askedAt(state, visit), kind: 'yield', ...asked };
}

export function gateQuestion(
  state: RunState,
  gate: Visit<CheckpointStep>,
  message: string,
  content: Content[],
  fields: Field[],
): Draft<'checkpoint'> {
  const { step } = gate;
  const rules = approvalRules(state, step);
  const editable = editableIn(state, step, content);
  const options = step.options.map((option) => ({
    id: option.id,
    label: option.label,
    effect: effectOf(gate, option),
    ...(option.needsNote && { needsNote: true }),
    consents: consents(step, option),
    ...(accepts(step, option) && { accepts: true as const }),
  }));
  return {
    ...askedAt(state, gate),
    kind: 'checkpoint',
    message,
    options,
    answerBy: step.answerBy,
    content,
    authors: authorsOf(state, gate),
    ...(step.timer && !state.created.hold && { timer: step.timer }),
    ...(rules && { rules }),
    ...(step.signed && { signed: { messageHash: sha256(message) } }),
    ...(step.remindMs !== undefined && { remindMs: step.remindMs }),
    ...(fields.length > 0 && { fields }),
    ...(editable && { editable }),
  };
}

function approvalRules(
  { created }: RunState,
  { approvers, approvals, preventsSelfReview }: CheckpointStep,
): ApprovalRules | undefined {
  if (!approvers && approvals === 1 && !preventsSelfReview) return undefined;
  return {
    approvals,
    ...(approvers && { approvers: expandGroups(approvers, created.groups ?? {}) }),
    ...(preventsSelfReview && { startedBy: starterOf(created) }),
  };
}

function describeEnd({ result }: AttemptRecord): string {
  if (result?.status === 'failed') return `failed: ${result.error}`;
  return result?.status === 'succeeded' ? 'succeeded.' : 'was cut short, perhaps after it had done its work.';
}

/** `earlier` is the attempt that the journal has. Without one, the run comes from a backup that may not show it. */
export function onceQuestion(state: RunState, visit: Visit<TaskStep>, earlier: AttemptRecord | undefined): Draft {
  const doubt = earlier
    ? `has already started in this run. That attempt ${describeEnd(earlier)}`
    : 'this run was restored from a backup. The step may have run after that backup was made.';
  return {
    ...askedAt(state, visit),
    kind: 'once',
    message: `"${visit.step.id}" may run only once, and ${doubt}`,
    options: [
      { id: 'rerun', label: earlier ? 'Run it again' : 'Run it', effect: `starts the step${earlier ? ' again' : ''}` },
      { id: 'done', label: 'It is done', effect: 'goes on without running it' },
      stopChoice(visit),
    ],
  };
}

export function codeQuestion(state: RunState, visit: Visit<TaskStep>, codeHash: string, changed: string): Draft {
  return {
    ...askedAt(state, visit),
    kind: 'code',
    message: `The code of "${visit.step.id}" has changed since this run began: ${changed}.`,
    options: [{ id: 'continue', label: 'Run the new code', effect: 'runs the step as it now is' }, stopChoice(visit)],
    codeHash,
  };
}

export function driftQuestion(
  state: RunState,
  visit: Visit<TaskStep>,
  drift: { id: string; message: string },
): Question {
  return {
    ...askedAt(state, visit),
    kind: 'drift',
    message: drift.message,
    options: [{ id: 'continue', label: 'Use it all the same', effect: 'continues the run' }, stopChoice(visit)],
    id: drift.id,
  };
}

function effectOf(gate: Visit<CheckpointStep>, option: Option): string {
  const { effect } = option;
  if (typeof effect === 'string') return effect === 'stop' ? stopChoice(gate).effect : 'continues the run';
  return `goes ${passes(gate.step, option) ? 'on' : 'back'} to "${effect.goto}"`;
}
