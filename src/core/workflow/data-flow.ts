import type { Reference } from '../expression/expression.ts';
import { memoize } from '../memoize.ts';
import { contains, expandGroup, groupsAround, stepsIn, stepsNamed } from './navigate.ts';
import { hasBody } from './step-kinds.ts';
import type { CheckpointStep, Step, StepList, Workflow } from './workflow.ts';

/** A field of a step, such as the `dir` of `draft`. With no `field`, it may be any of them. */
export interface StepField {
  step: Step;
  field: string | undefined;
}

/** The fields of steps that some references may read, directly or through variables. */
export function fieldsBehind(
  workflow: Workflow,
  from: StepList,
  references: Reference[],
  followed = new Set<string>(),
): StepField[] {
  return references.flatMap(([root, name, ...rest]): StepField[] => {
    if (name === undefined) return [];
    if (root === 'steps') return stepsNamed(from, name).flatMap((step) => fieldsWithin(step, rest));
    if (root !== 'vars' || followed.has(name)) return [];
    followed.add(name);
    return [...workflow.all.values()].flatMap((setter) =>
      fieldsAssigned(setter, name, (read = []) => fieldsBehind(workflow, setter.list, read, followed)),
    );
  });
}

/** The fields from which a step fills a variable. `follow` gives the fields behind one of the step's expressions. */
function fieldsAssigned(step: Step, variable: string, follow: (read?: Reference[]) => StepField[]): StepField[] {
  switch (step.kind) {
    case 'checkout':
    case 'run':
    case 'agent':
      return Object.hasOwn(step.sets, variable) ? [{ step, field: 'json' }] : [];
    case 'set':
      return follow(step.values[variable]?.references);
    case 'checkpoint':
      return step.options
        .filter(({ set }) => Object.hasOwn(set, variable))
        .flatMap(({ set }) => [{ step, field: 'option' }, ...follow(set[variable]?.references)]);
    case 'group':
    case 'workflow':
    case 'wait':
    case 'goto':
    case 'stop':
      return [];
  }
}

function fieldsWithin(step: Step, [field, id, ...rest]: string[]): StepField[] {
  if (!hasBody(step) || field === 'status' || field === 'error') return [{ step, field }];
  const inner = [...stepsIn(step.body)];
  return field === 'steps' && id !== undefined
    ? inner.filter((named) => named.id === id).flatMap((named) => fieldsWithin(named, rest))
    : inner.map((any) => ({ step: any, field: undefined }));
}

/** Whether references read how a gate was answered. Reading only the answer's note or comments does not count. */
export function readsAnswer(
  workflow: Workflow,
  from: StepList,
  references: Reference[],
  gate: CheckpointStep,
): boolean {
  // In a loop over another loop's `items`, the gate is `item.steps.ID`.
  const isThroughItem = references.some(([root, steps, id]) => root === 'item' && steps === 'steps' && id === gate.id);
  return (
    isThroughItem ||
    fieldsBehind(workflow, from, references).some(
      ({ step, field }) => step === gate && field !== 'note' && field !== 'comments',
    )
  );
}

/** Whether a step's `when`, or that of a group around it, reads how a gate was answered. */
export function dependsOnAnswer(workflow: Workflow, step: Step, gate: CheckpointStep): boolean {
  return [step, ...groupsAround(step)].some(
    (guarded) => !contains(guarded, gate) && readsAnswer(workflow, guarded.list, guarded.when?.references ?? [], gate),
  );
}

/** Whether a gate's `reviews` name a step, or a group around it. */
export function reviewsStep({ reviews = [], list }: CheckpointStep, step: Step): boolean {
  return reviews.some(
    (review) =>
      'step' in review && stepsNamed(list, review.step).some((named) => named === step || contains(named, step)),
  );
}

/** The gates that have content under review, in reading order. */
export const reviewingGates = memoize(({ all }: Workflow): CheckpointStep[] =>
  [...all.values()].filter((step) => step.kind === 'checkpoint').filter(({ reviews }) => reviews?.length),
);

/** The `checkout` steps that a gate's `reviews` name, themselves or through a group. */
export function reviewedCheckouts({ reviews = [], list }: CheckpointStep): Step[] {
  const named = reviews.flatMap((review) => ('step' in review ? stepsNamed(list, review.step) : []));
  return [...new Set(named.flatMap(expandGroup))].filter(({ kind }) => kind === 'checkout');
}
