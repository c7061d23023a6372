import type { Json } from '../../../../core/json/json.ts';
import {
  type Action,
  type Condition,
  type GateOption,
  type Loop,
  PLACEHOLDER,
  rootOf,
  type Step,
  type TechniqueStep,
  VARIABLE_PATH,
} from '../model/source-workflow.ts';

/** What the names of a routine stand for, where it is used. */
export interface Substitution {
  variables: Map<string, string>;
  /** For the inputs that were given a value, and not a variable. */
  values: Map<string, Json>;
}

/** A routine's step, with every name in it replaced by what it stands for. */
export function substitute(given: Step, by: Substitution): Step {
  const actions = given.actions.map((action) => inAction(action, by));
  const step = { ...given, when: given.when && inCondition(given.when, by), actions };
  switch (step.kind) {
    case 'technique':
      return inTechnique(step, by);
    case 'checkpoint':
      return { ...step, message: inText(step.message, by), options: step.options.map((each) => inOption(each, by)) };
    case 'loop':
      return inLoop(step, by);
    case 'routine': {
      const outputs = step.outputs.map((output) => ({ ...output, name: inPath(output.name, by) }));
      return { ...step, outputs, steps: step.steps.map((inner) => substitute(inner, by)) };
    }
    default:
      return step;
  }
}

/**
 * A technique may read and write variables by its own names, without a binding. Each one that is renamed needs a
 * binding added.
 */
function inTechnique(step: TechniqueStep, by: Substitution): TechniqueStep {
  const { inputs, mentions, outputs, assigns } = step.technique;
  const isRenamed = (name: string): boolean => inPath(name, by) !== name;
  const written = [...outputs.map(({ name }) => name), ...assigns];
  const read = [...inputs, ...mentions.filter((name) => !written.includes(name))].filter(isRenamed);
  const bound = new Map<string, Json>([...read.map((name) => [name, `{${name}}`] as const), ...step.inputs]);
  const renames = new Map([...written.filter(isRenamed).map((name) => [name, name] as const), ...step.renames]);
  return {
    ...step,
    inputs: [...bound].map(([name, value]) => [
      name,
      typeof value === 'string' && VARIABLE_PATH.test(value) ? inPath(value, by) : inValue(value, by),
    ]),
    renames: new Map([...renames].map(([output, variable]) => [output, inPath(variable, by)])),
  };
}

function inLoop({ repeat, breakWhen, steps, ...loop }: Loop, by: Substitution): Loop {
  return {
    ...loop,
    repeat:
      repeat.type === 'forEach'
        ? { ...repeat, over: inPath(repeat.over, by), variable: repeat.variable && inPath(repeat.variable, by) }
        : { ...repeat, condition: inCondition(repeat.condition, by) },
    breakWhen: breakWhen && inCondition(breakWhen, by),
    steps: steps.map((step) => substitute(step, by)),
  };
}

function inOption(option: GateOption, by: Substitution): GateOption {
  return {
    ...option,
    set: option.set.map(([name, value]) => [inPath(name, by), inValue(value, by)]),
    reply: option.reply && inPath(option.reply, by),
  };
}

function inAction(action: Action, by: Substitution): Action {
  const changed = { ...action, when: action.when && inCondition(action.when, by) };
  if ('variable' in changed) changed.variable = inPath(changed.variable, by);
  if ('value' in changed) changed.value = inValue(changed.value, by);
  if ('text' in changed) changed.text = inText(changed.text, by);
  if ('assertion' in changed) changed.assertion &&= inCondition(changed.assertion, by);
  return changed;
}

function inCondition(condition: Condition, by: Substitution): Condition {
  if (condition.type === 'not') return { ...condition, condition: inCondition(condition.condition, by) };
  if (condition.type !== 'simple')
    return { ...condition, conditions: condition.conditions.map((part) => inCondition(part, by)) };
  const path = inPath(condition.path, by);
  if (!condition.isBareWord) return { ...condition, path };
  const word = String(condition.value);
  // A bare word that is bound to another name stays a bare word, because an outer routine may have a value for that
  // name.
  return by.values.has(word)
    ? { ...condition, path, value: by.values.get(word), isBareWord: false }
    : { ...condition, path, value: inPath(word, by) };
}

function inValue(value: Json, by: Substitution): Json {
  return typeof value === 'string' ? inText(value, by) : value;
}

function inText(text: string, by: Substitution): string {
  return text.replace(PLACEHOLDER, (_, path: string) => `{${inPath(path, by)}}`);
}

function inPath(path: string, { variables }: Substitution): string {
  const root = rootOf(path);
  return (variables.get(root) ?? root) + path.slice(root.length);
}
