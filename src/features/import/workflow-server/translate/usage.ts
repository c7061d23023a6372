import type { Json } from '../../../../core/json/json.ts';
import { comparisonsIn, mentionsIn, rootOf, type Step } from '../model/source-workflow.ts';

export function conditionsOf(step: Step): Step['when'][] {
  const own =
    step.kind === 'loop' ? [step.breakWhen, step.repeat.type === 'forEach' ? undefined : step.repeat.condition] : [];
  return [step.when, ...own, ...step.actions.map(({ when }) => when)];
}

export function assignmentsOf(step: Step): [string, Json][] {
  return [
    ...step.actions.flatMap((action): [string, Json][] =>
      action.type === 'set' ? [[action.variable, action.value]] : [],
    ),
    ...(step.kind === 'checkpoint' ? step.options.flatMap(({ set }) => set) : []),
  ];
}

export function repliesOf(step: Step): string[] {
  return step.kind === 'checkpoint' ? step.options.flatMap(({ reply }) => reply ?? []) : [];
}

/** The names that a step's texts and bindings may read. */
export function readsOf(step: Step): string[] {
  const texts = [
    ...assignmentsOf(step).map(([, value]) => String(value)),
    ...step.actions.map((action) => ('text' in action ? action.text : '')),
  ];
  const names = validatedBy(step);
  if (step.kind === 'checkpoint') texts.push(step.message);
  if (step.kind === 'trigger') names.push(...step.passes);
  if (step.kind === 'technique') {
    const { inputs, outputs, mentions } = step.technique;
    const bound = step.inputs.map(([, value]) => String(value));
    texts.push(...bound);
    names.push(
      ...inputs,
      ...bound.map(rootOf),
      ...mentions.filter((name) => !outputs.some((output) => output.name === name)),
    );
  }
  return [...names, ...texts.flatMap(mentionsIn)];
}

/** The variables that a step's `validate` actions check. */
export function validatedBy({ actions }: Step): string[] {
  return actions
    .flatMap((action) => (action.type === 'validate' ? comparisonsIn(action.assertion) : []))
    .map(({ path }) => rootOf(path));
}
