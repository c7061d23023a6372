import { describeActor } from '../../access/actor.ts';
import type { Answer } from '../../decisions/answers.ts';
import { readsAnswer } from '../../workflow/data-flow.ts';
import { approves, consents } from '../../workflow/gate-options.ts';
import type { CheckpointStep, GroupStep } from '../../workflow/workflow.ts';
import { stepTowards } from '../lookup.ts';
import { isAnsweredWith, type RunState, type Scope, type Visit } from '../state.ts';
import { isLeftOut, leftOutItems, wentPast } from './left-out-items.ts';

type Gate = Visit<CheckpointStep>;

/**
 * Either the gates that approved, whose content the caller must still check for changes, or the reason why there is no
 * approval. `hasNoItems` is set if the gate is in an independent loop, and no item went past it.
 */
type Verdict = { answeredGates: Gate[]; hasNoItems?: boolean } | { whyNot: string };

/** Whether a person consented at a gate, for every item and every pass of the loops around it. */
export function consentAt(state: RunState, step: CheckpointStep): Verdict {
  const verdict = everyAnswer(state, step, whyNoConsent);
  const unconsented = state.usedWithoutConsent.get(step);
  return unconsented && 'answeredGates' in verdict
    ? { whyNot: `"${unconsented.step.id}" had already run, before anyone consented at "${step.id}"` }
    : verdict;
}

/** Like `consentAt`, but also accepts an approval from an agent or a program that the gate admits. */
export function approvalAt(state: RunState, step: CheckpointStep): Verdict {
  return everyAnswer(state, step, (gate, { option }) =>
    isAnsweredWith(step, gate.own.answer, approves) ? undefined : `was answered "${option}"`,
  );
}

/**
 * Whether a person consented in every answer to a gate that applies to a visit. In a loop, only the visit's own item
 * counts. After an independent loop, only the items that went past the gate do.
 */
export function hasConsentFor(state: RunState, visit: Visit, step: CheckpointStep): boolean {
  const gates = [...state.gates.around(visit, (gate) => gate === step)].filter(
    ({ scope }) => !isLeftOut(state, scope, step, visit),
  );
  if (gates.length === 0) return leftOutItems(state, step, visit).length > 0;
  return gates.every((gate) => gate.own.answer?.answer && !whyNoConsent(gate, gate.own.answer.answer));
}

function whyNoConsent({ step, own }: Gate, { by, option }: Answer): string | undefined {
  if (by.kind !== 'person') return `was answered by ${describeActor(by)}, not by a person`;
  return isAnsweredWith(step, own.answer, consents) ? undefined : `was answered "${option}"`;
}

function everyAnswer(
  state: RunState,
  step: CheckpointStep,
  objection: (gate: Gate, answer: Answer) => string | undefined,
): Verdict {
  const answeredGates: Gate[] = [];
  const top = stepTowards(state.main.list, step) ? state.main : state.cleanup;
  const answers = [...answersIn(state, [top], step)];
  for (const { where, gate } of answers) {
    const answer = gate?.own.answer?.answer;
    const fault = gate && answer ? objection(gate, answer) : 'was not answered';
    if (!gate || fault) return { whyNot: `"${step.id}"${where && ` in ${where.slice(0, -1)}`} ${fault}` };
    // Only the latest pass of a `while` is checked for changes. An earlier pass's content was checked before each step
    // of that pass, and has been replaced since.
    if (state.gates.latest(step, gate.scope.items) === gate) answeredGates.push(gate);
  }
  return { answeredGates, hasNoItems: answers.length === 0 };
}

/**
 * Finds a gate's answers. `scopes` make up one pass through a list: a single scope, or one for each branch of a
 * parallel group.
 */
function* answersIn(
  state: RunState,
  scopes: Scope[],
  step: CheckpointStep,
): Generator<{ where: string; gate?: Gate | undefined }> {
  const [first] = scopes;
  const towards = first && stepTowards(first.list, step);
  const visit = scopes.map((scope) => scope.visits.get(towards?.id ?? '')).find(Boolean);
  const where = first?.prefix ?? '';
  if (visit?.kind === 'checkpoint' && visit.own.answer) yield { where, gate: visit };
  else if (visit?.kind === 'group' && visit.step.independent && visit.own.items) {
    for (const item of visit.own.scopes) if (wentPast(state, item, step)) yield* answersIn(state, [item], step);
  } else if (visit?.kind === 'group' && visit.own.scopes.length > 0) {
    const counted = repeatsUntilAnswered(state, visit.step, step) ? visit.own.scopes.slice(-1) : visit.own.scopes;
    const passes = visit.step.loop ? counted.map((scope) => [scope]) : [counted];
    for (const pass of passes) yield* answersIn(state, pass, step);
  } else yield { where, gate: first && earlierAnswer(state, first, step) };
}

/**
 * Whether a loop's condition reads the gate's answer. Such a loop sends work back for revision, so only its last pass
 * counts.
 */
export function repeatsUntilAnswered({ workflow }: RunState, { loop, body }: GroupStep, gate: CheckpointStep): boolean {
  return loop !== undefined && loop.type !== 'for_each' && readsAnswer(workflow, body, loop.condition.references, gate);
}

/** An earlier answer covers a skipped gate only if the gate reviews content, which can then be checked for changes. */
export function earlierAnswer(state: RunState, scope: Scope, step: CheckpointStep): Gate | undefined {
  const earlier = state.gates.latest(step, scope.items);
  return step.reviews?.length && earlier && earlier.serial < (scope.last?.serial ?? 0) ? earlier : undefined;
}
