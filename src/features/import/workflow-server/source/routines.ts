import type { Json } from '../../../../core/json/json.ts';
import { type Action, actionStep, type Step, type StepBase } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';
import { readName } from './ids.ts';
import { missing, placesFor, type ReadSteps, type Scope } from './scope.ts';
import { type Substitution, substitute } from './substitute.ts';
import { readVariable } from './variable.ts';

/** The server's own way to walk through a child workflow's activities. */
const WALKS_CHILD = /(^|::)activity-loop$/;
const ONE_VARIABLE = /^\{([A-Za-z_]\w{0,99})\}$/;
/** Short enough to take a number and still be a name. */
const MAX_NAME_LENGTH = 90;

/**
 * Inlines a routine where it is used. Its inputs and outputs become the variables that they are bound to. Its other
 * names get a numeric suffix, so that they clash with no other use of it, and with no variable of the caller.
 */
export function readRoutine(use: Entry, base: StepBase, scope: Scope, readSteps: ReadSteps): Step {
  const { folder, notes, routine: outer } = scope;
  const named = use.get('routine');
  if (WALKS_CHILD.test(named.text())) {
    const why = `"${base.id}" walks a child workflow's activities, which the child run does itself.`;
    notes.add('server-only', base.at, why);
    return { ...base, kind: 'action' };
  }
  const candidates = placesFor(named.text(), named, scope).map(({ home, path }) => `${home}/routines/${path}.yaml`);
  const file = folder.find(candidates, named.at);
  if (!file) throw missing(`routine "${named.text()}"`, named);
  if (outer?.files.includes(file)) throw named.invalid(`The routine "${named.text()}" uses itself.`);
  const routine = folder.yaml(file, named.at);
  routine.allowKeys('$schema id version name description inputs outputs internals steps', notes);

  const { techniques, passed, names, ...substitution } = bind(use, routine, scope);
  const body = readSteps(routine.get('steps'), {
    ...scope,
    owners: [folder.ownerOf(file) ?? '', ...scope.owners],
    routine: { files: [...(outer?.files ?? []), file], names, techniques },
  });
  const outputs = routine
    .get('outputs')
    .items()
    .filter((output) => output.get('type').given)
    .map((output) => readVariable(output, 'id'))
    .map((output) => ({ ...output, name: substitution.variables.get(output.name) ?? output.name }));
  return {
    ...base,
    kind: 'routine',
    description: base.description ?? routine.prose('description', 'name'),
    outputs,
    steps: [
      ...(passed.length > 0 ? [actionStep(`${base.id}-inputs`, base.at, passed)] : []),
      ...body.map((step) => substitute(step, substitution)),
    ],
  };
}

interface Binding extends Substitution {
  names: string[];
  techniques: Map<string, string>;
  /** Gives each input that is not bound to a variable its value. */
  passed: Action[];
}

function bind(use: Entry, routine: Entry, { read, notes, routine: outer }: Scope): Binding {
  const number = ++read.routines;
  const declared = (key: string): [string, Entry][] =>
    routine
      .get(key)
      .items()
      .map((entry) => [readName(entry.get('id').text(), entry), entry]);
  const [inputs, outputs, internals] = [declared('inputs'), declared('outputs'), declared('internals')];
  const names = [...inputs, ...outputs, ...internals].map(([name]) => name);
  const binding: Binding = { names, variables: new Map(), values: new Map(), techniques: new Map(), passed: [] };
  const keepLocal = (name: string): string => {
    const variable = `${name.slice(0, MAX_NAME_LENGTH)}_${number}`;
    binding.variables.set(name, variable);
    return variable;
  };

  const given = use.get('with').allowKeys(inputs.map(([name]) => name).join(' '), notes);
  for (const [name, input] of inputs) {
    const value: Json | undefined = given.get(name).value ?? input.get('default').value;
    // An input with no value reads the caller's variable of the same name.
    if (value === undefined) continue;
    const text = typeof value === 'string' ? value : '';
    const variable = ONE_VARIABLE.exec(text)?.[1] ?? outer?.names.find((known) => known === text);
    if (input.get('kind').value === 'technique')
      binding.techniques.set(name, outer?.techniques.get(variable ?? '') ?? String(value));
    else if (variable) binding.variables.set(name, variable);
    else {
      binding.values.set(name, value);
      binding.passed.push({ type: 'set', variable: keepLocal(name), value, at: use.at });
    }
  }
  for (const [name, output] of outputs) if (output.get('optional').flag()) keepLocal(name);
  for (const [name] of internals) keepLocal(name);
  for (const [name, variable] of use.get('outputs').entries())
    binding.variables.set(name, readName(variable.text(), variable));
  return binding;
}
