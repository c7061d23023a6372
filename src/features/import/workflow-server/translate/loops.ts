import {
  type Action,
  actionStep,
  comparisonsIn,
  flatten,
  type Loop,
  not,
  rootOf,
  type SourceWorkflow,
  type Step,
  stepsOf,
} from '../model/source-workflow.ts';
import { celAll, celCondition, celPath } from './cel.ts';
import type { ActivityContext, Spec } from './context.ts';
import type { Variables } from './variables.ts';

/** The keys of a loop, around its translated body, and any step that must follow it. */
export function translateLoop(loop: Loop, body: Spec[], context: ActivityContext): { spec: Spec; after: Spec[] } {
  const { id, repeat, breakWhen, max, at } = loop;
  const {
    notes,
    variables: { known },
  } = context;
  if (repeat.type === 'forEach') {
    const list = celPath(repeat.over, known, '[]');
    const mayBeNull = !repeat.over.includes('.') && known.get(repeat.over)?.mayBeNull;
    const done = breakWhen && context.freshId(`${id}-done`);
    const steps = [
      ...(breakWhen ? [{ goto: done, when: celCondition(breakWhen, known) }] : []),
      ...(repeat.variable ? [{ set: { [repeat.variable]: 'item' } }] : []),
      ...body,
    ];
    if (max)
      notes.add('loop-limit', at, `"${id}" fails on a list of more than ${max} items, rather than leave some out.`);
    return {
      spec: { for_each: mayBeNull ? `${list} == null ? [] : ${list}` : list, max_iterations: max, steps },
      after: done ? [{ id: done, set: {} }] : [],
    };
  }

  // At its limit the source leaves the loop and goes on. If a person's answers keep the loop going, that would overrule
  // them.
  const isDrivenByPerson = flatten(loop.steps).some(
    (step) =>
      step.kind === 'checkpoint' && context.variables.writesOf(step).some((name) => testedBy(loop).includes(name)),
  );
  if (!max) notes.add('loop-limit', at, `"${id}" has no limit in the source. It now fails after 100 passes.`);
  else if (isDrivenByPerson)
    notes.add('loop-limit', at, `"${id}" fails after ${max} passes, rather than go on against an answer at its gate.`);
  const limit = isDrivenByPerson ? undefined : max;
  const test =
    repeat.type === 'while'
      ? { while: celAll([celCondition(repeat.condition, known), ...(limit ? [`index < ${limit}`] : [])]) }
      : { until: `${celCondition(not(repeat.condition), known)}${limit ? ` || index + 1 >= ${limit}` : ''}` };
  return { spec: { ...test, max_iterations: limit && limit <= 100 ? undefined : max, steps: body }, after: [] };
}

/**
 * If no step sets the variables that a loop tests, the source expects the agent to. This adds the steps that ask the
 * agent for them.
 */
export function addLoopQuestions(workflow: SourceWorkflow, variables: Variables): void {
  const lists = [...workflow.activities, ...stepsOf(workflow).filter((step) => 'steps' in step)].map(
    ({ steps }) => steps,
  );
  for (const steps of lists) {
    for (const loop of steps.filter((step) => step.kind === 'loop')) {
      const ask = (suffix: string, names: string[], when: Step['when']): Step => {
        const actions = names.map((variable): Action => ({ type: 'derive', variable, how: '', at: loop.at }));
        return { ...actionStep(`${loop.id}-${suffix}`, loop.at, actions), when };
      };
      const names = testedBy(loop);
      if (loop.repeat.type !== 'forEach') {
        if (!variables.writesOf(loop).some((name) => names.includes(name)))
          loop.steps.push(ask('again', names, undefined));
      } else if (names.every((name) => !variables.isWritten(name) && !variables.inputs.has(name))) {
        steps.splice(steps.indexOf(loop), 0, ask('items', names, loop.when));
      }
    }
  }
}

function testedBy({ repeat }: Loop): string[] {
  const paths = repeat.type === 'forEach' ? [repeat.over] : comparisonsIn(repeat.condition).map(({ path }) => path);
  return [...new Set(paths.map(rootOf))];
}
