import type { Json } from '../../../../core/json/json.ts';
import { type Action, allOf, type Condition, comparisonsIn, not, rootOf } from '../model/source-workflow.ts';
import { celCondition, celLiteral, celPath, celTemplate, celText } from './cel.ts';
import type { ActivityContext, Context, Spec } from './context.ts';
import { checkTurn, type Derivation, deriveTurn } from './turns.ts';
import { PLANNING_FOLDER, type Variables } from './variables.ts';
import { waivesGates } from './wording.ts';

/** A step that has no id yet. If it needs one, `role` is the suffix. */
export interface Piece {
  role: string;
  when: Condition | undefined;
  spec: Spec;
}

export function isLeftToAgent(action: Action): action is Derivation {
  return action.type === 'derive' && action.variable !== PLANNING_FOLDER;
}

/** Translates actions to steps. Adjacent actions of one kind share a step, if that does not change their effect. */
export function translateActions(actions: Action[], context: ActivityContext): Piece[] {
  const runs: [Action, ...Action[]][] = [];
  for (const action of actions) {
    const run = runs.at(-1);
    if (run && !run[0].when && !action.when && canShare(run[0], action)) run.push(action);
    else runs.push([action]);
  }
  return runs.flatMap((run) => translateRun(run, context) ?? []);
}

function canShare(first: Action, next: Action): boolean {
  if (isLeftToAgent(first)) return isLeftToAgent(next);
  // The keys of one `set` do not see each other.
  return first.type === 'set' && next.type === 'set' && !isAppend(first) && !JSON.stringify(next.value).includes('{');
}

function isAppend({ value, isAppended }: Extract<Action, { type: 'set' }>): boolean {
  return isAppended === true && typeof value === 'string' && /^\{[\w.]+\}$/.test(value);
}

function translateRun(run: [Action, ...Action[]], context: ActivityContext): Piece | undefined {
  const { notes, variables } = context;
  const [action] = run;
  const { when, at } = action;
  switch (action.type) {
    case 'set': {
      if (isAppend(action) && (variables.declared.get(action.variable)?.type ?? 'array') === 'array') {
        notes.add('appended', at, `The value is added to the list "${action.variable}", as the description says.`);
        const [list, item] = [
          celPath(action.variable, variables.known),
          celText(String(action.value), variables.known),
        ];
        return {
          role: 'set',
          when,
          spec: { set: { [action.variable]: `(${list} == null ? [] : ${list}) + [${item}]` } },
        };
      }
      const pairs = run.flatMap((each): [string, Json][] => (each.type === 'set' ? [[each.variable, each.value]] : []));
      return { role: 'set', when, spec: { set: assignments(pairs, context) } };
    }
    case 'derive':
      if (action.variable !== PLANNING_FOLDER)
        return { role: 'values', when, spec: deriveTurn(run.filter(isLeftToAgent), at, context) };
      notes.add('planning-folder', at, "The planning folder is the run's workspace, unless an input names another.");
      return undefined;
    case 'collect':
      return {
        role: 'collect',
        when,
        spec: { set: { [action.variable]: collected(action.variable, action.item, context) } },
      };
    case 'say':
      if (!waivesGates(action.text))
        return {
          role: 'message',
          when,
          spec: { run: 'printenv MESSAGE', env: { MESSAGE: celTemplate(action.text, variables.known) } },
        };
      notes.add('headless-rule', at, 'This message says that a mode passes gates, which no mode does here.');
      return undefined;
    case 'validate': {
      const assertion = action.assertion && checkable(action.assertion, variables);
      if (!assertion) {
        const condition =
          action.assertion && !action.text.includes(': ')
            ? ` (${celCondition(action.assertion, variables.known)})`
            : '';
        return { role: 'check', when, spec: checkTurn(action.text + condition, at, context) };
      }
      return { role: 'check', when: allOf(when, not(assertion)), spec: { stop: 'failed', description: action.text } };
    }
  }
}

function collected(list: string, item: string | undefined, { activity, variables }: ActivityContext): string {
  const read = (name: string): string => celPath(name, variables.known);
  const written = new Set(activity.steps.flatMap((step) => variables.writesOf(step)));
  const fields = [...written]
    .filter((name) => name !== list && name !== item)
    .map((name) => `'${name}': ${read(name)}`);
  const id = item ? celPath(`${item}.id`, variables.known, read(item)) : celLiteral(activity.id);
  return `${read(list)} + [{'id': ${id}, 'result': {${fields.join(', ')}}}]`;
}

/**
 * The assertion as a condition that the engine can evaluate, or undefined if it reads a variable that has no value.
 * Here `!= null` means "is set".
 */
function checkable(assertion: Condition, variables: Variables): Condition | undefined {
  const hasValues = comparisonsIn(assertion).every(({ path }) => {
    const name = rootOf(path);
    const isText = variables.declared.get(name)?.type === 'string';
    // A flag that no step sets stands for a fact that the source expects its agent to check.
    const input = variables.inputs.get(name);
    const isGiven = input !== undefined && input.default !== false;
    return (variables.isWritten(name) || isGiven) && !(isText && name !== path);
  });
  if (!hasValues) return undefined;
  if (assertion.type !== 'simple') return assertion;
  return assertion.value === null && assertion.operator === '!=' ? { ...assertion, operator: 'exists' } : assertion;
}

/** The map under a `set`, where text is an expression. */
export function assignments(pairs: [string, Json][], { variables }: Context): Record<string, Json> {
  const formula = (value: Json): Json => {
    if (typeof value === 'string') return celText(value, variables.known);
    return JSON.stringify(value).includes('${{') ? celLiteral(value) : value;
  };
  return Object.fromEntries(pairs.map(([name, value]) => [name, formula(variables.coerce(name, value))]));
}
