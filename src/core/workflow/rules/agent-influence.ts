import type { Reference } from '../../expression/expression.ts';
import { contains, expandGroup, groupsAround, jumpTarget, stepsNamed } from '../navigate.ts';
import { variablesSetBy } from '../step-kinds.ts';
import type { AgentStep, CheckpointStep, Step, StepList, Workflow } from '../workflow.ts';
import { jumpsOf } from './jumps.ts';

/** An agent step whose output these references read, directly or through variables and other steps. */
export function agentBehind(
  workflow: Workflow,
  from: StepList,
  references: Reference[],
  seen = new Set<Step>(),
): AgentStep | undefined {
  for (const [root, name] of references) {
    if (name === undefined) continue;
    const sources = root === 'steps' ? stepsNamed(from, name) : root === 'vars' ? settersOf(workflow, name) : [];
    for (const step of sources.flatMap(expandGroup)) {
      if (step.kind === 'agent') return step;
      if (seen.has(step) || (step.kind === 'checkpoint' && root === 'steps')) continue;
      seen.add(step);
      // The answer comes from a person, but the variables that its option sets may come from an agent.
      const read =
        step.kind === 'checkpoint' ? step.options.flatMap(({ set }) => set[name]?.references ?? []) : step.references;
      const agent = agentBehind(workflow, step.list, read, seen);
      if (agent) return agent;
    }
  }
  return undefined;
}

/** An agent step whose output decides whether a gate is reached: by a condition on it or around it, or a jump over it. */
export function agentDeciding(workflow: Workflow, gate: CheckpointStep): AgentStep | undefined {
  const jumpsOver = (step: Step): boolean =>
    step.kind === 'goto' &&
    step.order < gate.order &&
    jumpsOf(step).some(({ id }) => (jumpTarget(step.list, id)?.order ?? -1) > gate.order);
  const deciders = [gate, ...[...workflow.all.values()].filter(jumpsOver)].flatMap((step) => [
    step,
    ...groupsAround(step),
  ]);
  return deciders.map((step) => agentBehind(workflow, step.list, step.when?.references ?? [])).find(Boolean);
}

/** The last agent step before a gate, unless a gate without a timer comes between them. */
export function agentBefore(workflow: Workflow, gate: CheckpointStep): AgentStep | undefined {
  const isSideBySide = (step: Step): boolean =>
    [...groupsAround(gate)].some(
      (group) =>
        group.parallel &&
        !group.loop &&
        contains(group, step) &&
        !group.body.steps.some((branch) => contains(branch, step) && contains(branch, gate)),
    );
  const nearest = [...workflow.all.values()].findLast(
    (step) =>
      step.order < gate.order &&
      (step.kind === 'agent' || (step.kind === 'checkpoint' && !step.timer)) &&
      !isSideBySide(step),
  );
  return nearest?.kind === 'agent' ? nearest : undefined;
}

function settersOf(workflow: Workflow, variable: string): Step[] {
  return [...workflow.all.values()].filter((step) => variablesSetBy(step).includes(variable));
}
