import { dependsOnAnswer } from './data-flow.ts';
import { consents } from './gate-options.ts';
import { jumpTarget } from './navigate.ts';
import { alwaysJumps } from './step-kinds.ts';
import type { CheckpointStep, Option, Step, Workflow } from './workflow.ts';

const cache = new WeakMap<CheckpointStep, Set<Step>>();

/**
 * The steps after a gate that assume consent: a consenting answer leads to them, and they do not check the answer
 * before they run. A step that only a "revise" option leads to is not one of them.
 */
export function stepsThatAssumeConsent(workflow: Workflow, gate: CheckpointStep): Set<Step> {
  const known = cache.get(gate);
  if (known) return known;
  const reached = new Set(gate.options.flatMap((option) => (consents(gate, option) ? leadsTo(gate, option) : [])));
  const assuming = new Set<Step>();
  for (const step of reached) {
    if (step.order <= gate.order) continue;
    const isGuarded = dependsOnAnswer(workflow, step, gate);
    if (!isGuarded) assuming.add(step);
    // A jump or a stop that is conditional on the answer protects all the steps after it.
    if (isGuarded && alwaysJumps(step)) continue;
    for (const next of [...successorsOf(step), ...(step.when ? following(step) : [])]) reached.add(next);
  }
  cache.set(gate, assuming);
  return assuming;
}

function successorsOf(step: Step): Step[] {
  switch (step.kind) {
    case 'stop':
      return [];
    case 'goto':
      return jumpTo(step, step.target);
    case 'checkpoint':
      return step.options.flatMap((option) => leadsTo(step, option));
    case 'group':
      return step.loop
        ? [...step.body.steps.slice(0, 1), ...following(step)]
        : step.body.steps.slice(0, step.parallel ? undefined : 1);
    case 'checkout':
    case 'run':
    case 'agent':
    case 'workflow':
    case 'set':
    case 'wait':
      return following(step);
  }
}

function leadsTo(gate: CheckpointStep, { effect }: Option): Step[] {
  if (effect === 'stop') return [];
  return effect === 'continue' ? following(gate) : jumpTo(gate, effect.goto);
}

function jumpTo({ list }: Step, id: string): Step[] {
  const target = jumpTarget(list, id);
  return target ? [target] : [];
}

/** The step that runs when this one is done. The branches of a parallel group do not follow each other. */
function following({ list: { steps, owner }, index }: Step): Step[] {
  const next = owner?.parallel && !owner.loop ? undefined : steps[index + 1];
  if (next) return [next];
  return owner ? following(owner) : [];
}
