import type { CheckpointStep } from '../definition/workflow.ts';
import { describeActor } from '../journal/actor.ts';
import { stepTowards } from './lookup.ts';
import { is, type RunState, type Scope, type Visit } from './state.ts';

type Gate = Visit<CheckpointStep>;

/** Either the answers whose content must still be current for consent to hold, or why it does not hold. */
type Consent = { standing: Gate[] } | { lacking: string };

/** Whether a person passed a gate, for every item and every pass of the loops around it. */
export function consentAt(state: RunState, step: CheckpointStep): Consent {
  const standing: Gate[] = [];
  for (const { where, gate } of answersIn(state, [state.main], step)) {
    const at = `"${step.id}"${where && ` in ${where.slice(0, -1)}`}`;
    const answer = gate?.own.answer?.answer;
    if (!gate || !answer) return { lacking: `${at} was not answered` };
    if (answer.by.kind !== 'person')
      return { lacking: `${at} was answered by ${describeActor(answer.by)}, not by a person` };
    if (gate.own.answer !== gate.own.approval) return { lacking: `${at} was answered "${answer.option}"` };
    // A later pass of a `while` replaces this one's content. It was checked before each step of its own pass.
    if (state.gates.latest(step, gate.scope.items) === gate) standing.push(gate);
  }
  return { standing };
}

/** `scopes` are those of one pass through a list: one, or one for each branch of a parallel group. */
function* answersIn(
  state: RunState,
  scopes: Scope[],
  step: CheckpointStep,
): Generator<{ where: string; gate?: Gate | undefined }> {
  const [first] = scopes;
  const towards = first && stepTowards(first.list, step);
  const visit = scopes.map((scope) => scope.visits.get(towards?.id ?? '')).find(Boolean);
  const where = first?.prefix ?? '';
  if (is(visit, 'checkpoint') && visit.own.answer) yield { where, gate: visit };
  else if (is(visit, 'group') && visit.own.scopes.length > 0) {
    const passes = visit.step.loop ? visit.own.scopes.map((scope) => [scope]) : [visit.own.scopes];
    for (const pass of passes) yield* answersIn(state, pass, step);
  } else yield { where, gate: first && earlierAnswer(state, first, step) };
}

/** A gate that was skipped is covered by an earlier answer only if that answer is bound to content. */
function earlierAnswer(state: RunState, scope: Scope, step: CheckpointStep): Gate | undefined {
  const earlier = state.gates.latest(step, scope.items);
  return step.reviews?.length && earlier && earlier.serial < (scope.last?.serial ?? 0) ? earlier : undefined;
}
