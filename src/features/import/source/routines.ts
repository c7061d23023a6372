import type { Json } from '../../../core/json.ts';
import type { Entry } from './entry.ts';
import { readName } from './ids.ts';
import { type Action, actionStep, type Step, type StepBase } from './model.ts';
import { missing, placesFor, type ReadSteps, type Scope } from './scope.ts';

/** The server's own way to walk through a child workflow's activities. */
const WALKS_CHILD = /(^|::)activity-loop$/;

/** A routine is written out where it is used, between steps that pass its values in and out. */
export function readRoutine(entry: Entry, base: StepBase, scope: Scope, readSteps: ReadSteps): Step {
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
    actions.length > 0 ? [actionStep(`${base.id}-${suffix}`, base.at, actions)] : [];
  const description = base.description ?? routine.prose('description', 'name');
  return {
    ...base,
    kind: 'routine',
    description,
    steps: [...pass('inputs', passedIn), ...body, ...pass('outputs', passedOut)],
  };
}
