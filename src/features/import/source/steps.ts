import { isObject, type Json } from '../../../core/json.ts';
import { LIMITS } from '../../../core/limits.ts';
import { readAction } from './actions.ts';
import { parseWhen, readCondition } from './conditions.ts';
import type { Entry } from './entry.ts';
import { GATE_KEYS, readGate } from './gates.ts';
import { readId, readName } from './ids.ts';
import {
  type Action,
  allOf,
  type Condition,
  flatten,
  type Loop,
  not,
  type Step,
  type StepBase,
  type Trigger,
  VARIABLE_PATH,
} from './model.ts';
import { missing, placesFor, type Scope } from './scope.ts';
import { isOfAbsentWorkflow, readTechnique } from './techniques.ts';

const COMMON_KEYS = 'kind id name description required when condition actions triggers';
const KEYS = {
  technique: 'technique',
  action: '',
  checkpoint: `${GATE_KEYS} ref`,
  loop: 'loopType variable over continueWhile breakCondition maxIterations steps',
  routine: 'routine with outputs',
};

/** The server's own way to start a child workflow, and to walk through its activities. */
const STARTS_CHILD = /(^|::)handle-sub-workflow$/;
const WALKS_CHILD = /(^|::)activity-loop$/;

export function readSteps(list: Entry, scope: Scope): Step[] {
  const steps = list.items().flatMap((entry) => scope.notes.attempt(() => readStep(entry, scope)) ?? []);
  if (flatten(steps).length > LIMITS.steps) throw list.invalid(`There are more than ${LIMITS.steps} steps here.`);
  return steps;
}

export function readTriggers(owner: Entry, { notes }: Scope): Trigger[] {
  const given = owner.get('triggers');
  return (isObject(given.value) ? [given] : given.items()).map((entry) => {
    const workflow = entry.knows('workflow description passContext', notes).get('workflow').text();
    const passes = entry
      .get('passContext')
      .items()
      .map((name) => readName(name.text(), name));
    const base = { id: `run-${readId(entry.get('workflow'), notes)}`, description: entry.prose('description') };
    return { ...base, kind: 'trigger', workflow, passes, when: undefined, actions: [], at: entry.at };
  });
}

/** One step, with those that must go before or after it. */
function readStep(entry: Entry, scope: Scope): Step[] {
  const { notes } = scope;
  const kind = entry.get('kind').oneOf(['technique', 'action', 'checkpoint', 'loop', 'routine']);
  entry.knows(`${COMMON_KEYS} ${KEYS[kind]}`, notes);
  const binding = entry.get('technique');
  const named = isObject(binding.value) ? binding.knows('name inputs outputs', notes).get('name') : binding;
  const id =
    kind === 'technique' && !entry.get('id').given
      ? readId(named, notes, named.text().replace(/.*(::|\/)/, ''))
      : readId(entry.get('id'), notes);

  const before: Step[] = [];
  /** Has an agent work out what the source gives only in words, and names the variable that holds it. */
  const derive = (suffix: string, how: string): string => {
    const variable = `${id}_${suffix}`.replace(/-/g, '_').replace(/^\d/, '_$&');
    before.push(
      actionStep(`${id}-${suffix}`, entry, [{ type: 'derive', variable, how, when: undefined, at: entry.at }]),
    );
    return variable;
  };
  const words = entry.get('when').value;
  const when: Condition | undefined =
    typeof words === 'string' && !parseWhen(words, entry.at)
      ? {
          type: 'simple',
          path: derive('applies', `Whether this holds: ${words}`),
          operator: '==',
          value: true,
          at: entry.at,
        }
      : readCondition(entry.get('when'), notes);
  const condition = readCondition(entry.get('condition'), notes);
  const actions = entry
    .get('actions')
    .items()
    .map((action) => readAction(action, notes));
  const base = {
    id,
    description: entry.prose('description', 'name'),
    when: allOf(when, condition),
    actions,
    at: entry.at,
  };

  const read = (): Step => {
    if (kind === 'technique') return readTechniqueStep(binding, named, base, scope);
    if (kind === 'checkpoint') return readGate(entry, base, scope);
    if (kind === 'routine') return readRoutine(entry, base, scope);
    return kind === 'loop' ? readLoop(entry, { ...base, when }, condition, scope, derive) : { ...base, kind };
  };
  const step = read();
  return [...before, step, ...readTriggers(entry, scope).map((trigger) => ({ ...trigger, when: step.when }))];
}

function readTechniqueStep(binding: Entry, named: Entry, base: StepBase, scope: Scope): Step {
  const pairs = (key: string): [string, Entry][] => (binding === named ? [] : binding.get(key).entries());
  const inputs = pairs('inputs').map(([name, { value }]): [string, Json] => [name, value ?? null]);
  const name = String(scope.args?.get(named.text()) ?? named.text());
  const workflow = new Map(inputs).get('workflow_id');
  if (STARTS_CHILD.test(name) && typeof workflow === 'string' && scope.folder.workflowFile(workflow)) {
    return { ...base, kind: 'trigger', workflow, passes: [] };
  }
  if (isOfAbsentWorkflow(name, named, scope)) {
    const fix = 'The step asks a person whether to go on without it. Add that workflow, and import again.';
    scope.notes.add(
      'absent-technique',
      named.at,
      `"${name}" is in a workflow that is not in the source folder. ${fix}`,
    );
    return { ...base, kind: 'absent', name };
  }
  const renames = new Map(pairs('outputs').map(([output, variable]) => [output, readName(variable.text(), variable)]));
  return { ...base, kind: 'technique', technique: readTechnique(name, named, scope), inputs, renames };
}

/** `condition` is the test of a `while`. On a `forEach`, or beside `continueWhile`, it says whether to loop at all. */
function readLoop(
  entry: Entry,
  base: StepBase,
  condition: Condition | undefined,
  scope: Scope,
  derive: (suffix: string, how: string) => string,
): Loop {
  const type = entry.get('loopType').oneOf(['forEach', 'while', 'doWhile']);
  const breakWhen = readCondition(entry.get('breakCondition'), scope.notes);
  const test = readCondition(entry.get('continueWhile'), scope.notes);
  const loop = {
    ...base,
    kind: 'loop',
    max: entry.get('maxIterations').given?.count(),
    steps: readSteps(entry.get('steps'), scope),
  } as const;
  if (type === 'forEach') {
    const given = entry
      .get('over')
      .text()
      .replace(/^\{(.*)\}$/, '$1');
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
  if (!again) throw entry.invalid(`Nothing says when the loop "${base.id}" ends. Give it a condition.`);
  return {
    ...loop,
    when: allOf(base.when, test && condition),
    repeat: { type, condition: again },
    breakWhen: undefined,
  };
}

/** A routine is written out where it is used, between steps that pass its values in and out. */
function readRoutine(entry: Entry, base: StepBase, scope: Scope): Step {
  const { folder, notes, routines = [] } = scope;
  const named = entry.get('routine');
  if (WALKS_CHILD.test(named.text())) {
    notes.add(
      'server-only',
      base.at,
      `"${base.id}" walks a child workflow's activities, which the child run does itself.`,
    );
    return { ...base, kind: 'action' };
  }
  const file = folder.find(
    placesFor(named.text(), named, scope).map(({ home, path }) => `${home}/routines/${path}.yaml`),
    named.at,
  );
  if (!file) throw missing(`routine "${named.text()}"`, named);
  if (routines.includes(file)) throw named.invalid(`The routine "${named.text()}" uses itself.`);
  const routine = folder
    .yaml(file, named.at)
    .knows('$schema id version name description inputs outputs internals steps', notes);

  const args = new Map<string, Json>();
  const passedIn: Action[] = [];
  const assign = (variable: string, value: Json): Action => ({
    type: 'set',
    variable,
    value,
    when: undefined,
    at: base.at,
  });
  for (const input of routine.get('inputs').items()) {
    const name = readName(input.get('id').text(), input);
    const value = entry.get('with').get(name).value ?? input.get('default').value;
    if (value === undefined) continue;
    if (input.get('kind').value === 'technique') args.set(name, scope.args?.get(String(value)) ?? value);
    else passedIn.push(assign(name, value));
  }
  const passedOut = entry
    .get('outputs')
    .entries()
    .filter(([name, { value }]) => name !== value)
    .map(([name, variable]) => assign(readName(variable.text(), variable), `{${name}}`));
  const owners = [folder.ownerOf(file) ?? '', ...scope.owners];
  const body = readSteps(routine.get('steps'), { ...scope, owners, routines: [...routines, file], args });
  const pass = (suffix: string, actions: Action[]): Step[] =>
    actions.length > 0 ? [actionStep(`${base.id}-${suffix}`, entry, actions)] : [];
  const description = base.description ?? routine.prose('description', 'name');
  return {
    ...base,
    kind: 'routine',
    description,
    steps: [...pass('inputs', passedIn), ...body, ...pass('outputs', passedOut)],
  };
}

function actionStep(id: string, { at }: Entry, actions: Action[]): Step {
  return { kind: 'action', id, description: undefined, when: undefined, actions, at };
}
