import { type Decision, renewalOf } from '../decisions/decision.ts';
import { type DecisionEvent, decisionId, evolveDecision } from '../decisions/decision-events.ts';
import type { Recorded } from '../journal/events.ts';
import { goesAhead } from '../workflow/gate-options.ts';
import { isTask } from '../workflow/step-kinds.ts';
import type { CheckpointStep, TaskStep } from '../workflow/workflow.ts';
import { applyCorrection } from './consent/corrections.ts';
import { find } from './find.ts';
import { updateAwakeItems } from './items.ts';
import { instanceKey, isAnsweredWith, type RunState, type Visit } from './state.ts';

export function applyDecision(state: RunState, event: Recorded<DecisionEvent>): void {
  const decision = evolveDecision(state.decisions.get(decisionId(event)), event);
  state.decisions.set(decision.id, decision);
  if (decision.path === null) return;
  const visit = find(state.visits, decision.path);
  const renews = renewalOf(decision);
  const gate = renews ? find(state.visits, renews.gate) : visit;
  if (event.type === 'decision.opened') {
    visit.pending = decision.id;
    if (renews && gate.kind === 'checkpoint') state.renewing.add(gate);
    if (visit.kind === 'workflow') visit.own.parked = undefined;
  }
  if (event.type === 'decision.withdrawn') endRenewal(state, visit);
  if (event.type === 'decision.decided') {
    if (decision.kind === 'checkpoint' && gate.kind === 'checkpoint') answerGate(state, gate, decision);
    else if (isTask(visit)) answerTask(state, visit, decision);
  }
  updateAwakeItems(state, visit);
}

function answerGate(state: RunState, gate: Visit<CheckpointStep>, decision: Decision<'checkpoint'>): void {
  gate.own.answer = decision;
  applyCorrection(state, decision);
  if (isAnsweredWith(gate.step, decision, goesAhead) && !decision.renews) gate.own.approval = decision;
  state.gates.add(gate);
}

/**
 * An answer that lets the step continue is consumed here. Any other answer stays pending, and `next` then ends the
 * step.
 */
function answerTask(state: RunState, visit: Visit<TaskStep>, decision: Decision): void {
  const { kind, answer } = decision;
  if (kind === 'once' && answer?.option === 'done') {
    visit.own.adopted = state.started.get(instanceKey(visit.step, visit.scope.items));
  } else if (kind === 'yield' || answer?.option !== 'stop') {
    if (kind === 'once' || kind === 'yield') visit.own.mayRepeat = true;
    if (kind === 'code') state.acceptedCode.set(visit.step.address, decision.codeHash);
    visit.pending = undefined;
  }
}

/**
 * Clears a visit's pending decision. If that decision asked a gate again, returns the gate, and makes an answer that
 * goes ahead its approval.
 */
export function endRenewal(state: RunState, visit: Visit): Visit<CheckpointStep> | undefined {
  const decision = state.decisions.get(visit.pending ?? '');
  visit.pending = undefined;
  if (decision?.kind !== 'checkpoint') return undefined;
  const gate = state.visits.get(decision.renews?.gate ?? '');
  if (gate?.kind !== 'checkpoint') return undefined;
  if (isAnsweredWith(gate.step, decision, goesAhead)) gate.own.approval = decision;
  state.renewing.delete(gate);
  return gate;
}
