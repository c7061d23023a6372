import { contains, type Gate, groupsAround, idsIn, mentionsIn, type Step } from '../model/source-workflow.ts';
import type { ActivityContext } from './context.ts';

/** The steps whose work a gate is about, in order. The first is where a "revise" starts again. */
export function workBefore(gate: Gate, { activity, variables }: ActivityContext): Step[] {
  const around = [activity, ...groupsAround(gate, activity.steps)].map(({ steps }) => steps).reverse();
  const work = around.map((steps) => sinceLastGate(steps, gate)).find((steps) => steps.length > 0) ?? [];

  // An activity may start with preparation, such as making a branch. The work starts at the step that writes what the
  // question mentions.
  const named = mentionsIn(gate.message);
  const makes = (step: Step): boolean => variables.writesOf(step).some((name) => named.includes(name));
  if (work[0] !== activity.steps.find(isWork) || !work.some(makes)) return work;
  return work.slice(work.findIndex((step) => makes(step) || step.kind === 'loop'));
}

/** The steps of earlier activities that wrote the documents which a gate's question links to. */
export function documentsBefore(gate: Gate, { workflow, activity, variables }: ActivityContext): Step[] {
  const linked = mentionsIn((gate.message.match(/\]\(\{[\w.]+\}\)/g) ?? []).join(' '));
  if (linked.length === 0) return [];
  const earlier = workflow.activities.slice(0, workflow.activities.indexOf(activity)).flatMap(({ steps }) => steps);
  const ids = idsIn(workflow);
  const own = activity.steps.flatMap((step) => variables.writesOf(step));
  return linked
    .filter((name) => !own.includes(name))
    .flatMap(
      (name) => earlier.findLast((step) => step.kind === 'technique' && variables.writesOf(step).includes(name)) ?? [],
    )
    .filter(({ id }) => ids.indexOf(id) === ids.lastIndexOf(id));
}

/** The work since the previous gate. Consecutive gates are about the same work. */
function sinceLastGate(steps: Step[], gate: Gate): Step[] {
  const before = steps.slice(
    0,
    steps.findIndex((step) => contains(step, gate)),
  );
  const upToWork = before.slice(0, before.findLastIndex(isWork) + 1);
  return upToWork.slice(upToWork.findLastIndex((step) => step.kind === 'checkpoint') + 1).filter(isWork);
}

export function isWork(step: Step): boolean {
  return 'steps' in step ? step.steps.some(isWork) : step.kind === 'technique' || step.kind === 'trigger';
}
