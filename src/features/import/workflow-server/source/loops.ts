import {
  allOf,
  type Condition,
  isTrue,
  type Loop,
  not,
  type Step,
  type StepBase,
  VARIABLE_PATH,
} from '../model/source-workflow.ts';
import { readCondition } from './conditions.ts';
import type { Entry } from './entry.ts';
import { readName, variableFor } from './ids.ts';
import type { Scope } from './scope.ts';

interface Parts {
  condition: Condition | undefined;
  steps: Step[];
  /**
   * Adds a step in which an agent works out a value that the source gives only as prose. Returns the name of its
   * variable.
   */
  derive(suffix: string, how: string): string;
}

/** `condition` is the test of a `while`. On a `forEach`, or beside `continueWhile`, it says whether to loop at all. */
export function readLoop(entry: Entry, base: StepBase, { condition, steps, derive }: Parts, scope: Scope): Loop {
  const type = entry.get('loopType').oneOf(['forEach', 'while', 'doWhile']);
  const breakWhen = readCondition(entry.get('breakCondition'), scope.notes);
  const test = readCondition(entry.get('continueWhile'), scope.notes);
  const loop = {
    ...base,
    kind: 'loop',
    max: entry.get('maxIterations').given?.count(),
    steps,
  } as const;
  if (type === 'forEach') {
    const given =
      entry.prose('over')?.replace(/^\{(.*)\}$/, '$1') ?? `what "${base.description ?? base.id}" goes through`;
    const over = VARIABLE_PATH.test(given) ? given : derive('items', `The list: ${given}`);
    const item = entry.get('variable').given;
    const repeat = { type, over, variable: item && readName(item.text(), item) };
    return {
      ...loop,
      when: allOf(base.when, condition),
      repeat,
      breakWhen: test ? not(allOf(test, breakWhen && not(breakWhen)) ?? test) : breakWhen,
    };
  }
  const again = allOf(test ?? condition, breakWhen && not(breakWhen));
  // No step sets this, so an agent is asked for it after each pass.
  if (!again)
    return { ...loop, repeat: { type: 'doWhile', condition: isTrue(variableFor(base.id, 'again'), base.at) } };
  return {
    ...loop,
    when: allOf(base.when, test && condition),
    repeat: { type, condition: again },
  };
}
