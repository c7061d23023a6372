import { describeActor } from '../../access/actor.ts';
import { decidedValues } from '../../decisions/answers.ts';
import type { Decision } from '../../decisions/decision.ts';
import { evaluateAll } from '../../expression/template.ts';
import type { JsonObject } from '../../json/json.ts';
import { canonicalJson } from '../../json/json.ts';
import type { Exit } from '../../runs/run-events.ts';
import { readsAnswer } from '../../workflow/data-flow.ts';
import { contains, groupsAround, jumpTarget } from '../../workflow/navigate.ts';
import type { CheckpointStep, Option, Step } from '../../workflow/workflow.ts';
import { abandon, type Command, contextOf, type Frame, finish, record, recordable } from '../command.ts';
import { stepTowards } from '../lookup.ts';
import { type RunState, scopesAround, type Visit } from '../state.ts';
import { endChild } from './next-child.ts';

export function nextInGate(frame: Frame, gate: Visit<CheckpointStep>, answered: Decision | undefined): Command[] {
  if (!answered) return frame.isEnding ? abandon(gate) : [{ type: 'ask', visit: gate }];
  const option = chosen(gate.step, answered);
  const set = assignments(frame, gate, option);
  if (option.effect === 'continue') return finish(gate, 'succeeded', { set });
  if (option.effect === 'stop') return finish(gate, 'stopped', { set, exit: stopped(answered) });
  const address = jumpTarget(gate.step.list, option.effect.goto)?.address ?? '';
  return finish(gate, 'succeeded', { set, exit: { type: 'goto', address } });
}

/**
 * Acts on the answer to a gate that was asked again before `blocked` could start. The steps between the gate and
 * `blocked` do not run again.
 */
export function nextInRenewal(frame: Frame, blocked: Visit, answered: Decision<'checkpoint'>): Command[] {
  const gate = frame.state.visits.get(answered.renews?.gate ?? '');
  if (gate?.kind !== 'checkpoint' || !gate.own.approval) throw new Error(`${answered.id} renews no approval.`);
  const option = chosen(gate.step, answered);
  const set = assignments(frame, gate, option);
  if (option.effect === 'stop')
    return endChild(frame, blocked) ?? finish(blocked, 'stopped', { set, exit: stopped(answered) });

  const chosenStep = destination(gate.step, option);
  const earlier = chosen(gate.step, gate.own.approval);
  const staysOnCourse = !chosenStep || chosenStep === blocked.step || chosenStep === destination(gate.step, earlier);
  const isSameAnswer =
    option === earlier && canonicalJson(decidedValues(answered)) === canonicalJson(decidedValues(gate.own.approval));
  const target = staysOnCourse ? !isSameAnswer && firstToReadAnswer(frame.state, blocked, gate.step) : chosenStep;
  if (!target) return record({ type: 'gate.renewed', path: blocked.path, set });
  // The gate may be in a group that the run has left. A jump into it then starts that group again.
  const reachable = [...scopesAround(blocked.scope)].map(({ list }) => stepTowards(list, target)).find(Boolean);
  return (
    endChild(frame, blocked) ??
    finish(blocked, 'skipped', { set, exit: { type: 'goto', address: reachable?.address ?? '' } })
  );
}

/**
 * The first step between a gate and `blocked` that read the gate's earlier answer. A different answer takes the run
 * back to that step. Otherwise a step whose `when` requires "approve" could start after a rejection.
 */
function firstToReadAnswer({ workflow }: RunState, blocked: Visit, gate: CheckpointStep): Step | undefined {
  const around = [blocked.step, ...groupsAround(blocked.step)].reverse();
  return around
    .flatMap((step) => [...step.list.steps.slice(0, step.index).filter(({ order }) => order > gate.order), step])
    .find((step) => !contains(step, gate) && readsAnswer(workflow, step.list, step.references, gate));
}

/** The step that an option leads to. Undefined at the end of the workflow. */
function destination(gate: CheckpointStep, { effect }: Option): Step | undefined {
  if (typeof effect === 'object') return jumpTarget(gate.list, effect.goto);
  for (let step: Step | undefined = gate; step; step = step.list.owner) {
    const following = step.list.steps[step.index + 1];
    if (following) return following;
  }
  return undefined;
}

function chosen(gate: CheckpointStep, { id, answer }: Decision): Option {
  const option = gate.options.find((candidate) => candidate.id === answer?.option);
  if (!option) throw new Error(`${id} was answered with an option that "${gate.id}" does not have.`);
  return option;
}

function assignments(frame: Frame, gate: Visit<CheckpointStep>, option: Option): JsonObject {
  return recordable(evaluateAll(option.set, contextOf(frame, { scope: gate.scope, self: gate })));
}

function stopped({ step, answer }: Decision): Exit {
  const by = answer ? ` by ${describeActor(answer.by)}` : '';
  return { type: 'end', status: 'stopped', reason: `"${step}" was answered "${answer?.option}"${by}.`, rejected: true };
}
