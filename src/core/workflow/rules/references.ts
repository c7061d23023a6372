import type { Reference } from '../../expression/expression.ts';
import { suggest } from '../../text/words.ts';
import type { Complaint } from '../../yaml/yaml-file.ts';
import type { Compiled } from '../compile/compile.ts';
import type { Reader, Use } from '../compile/reader.ts';
import { stepsNamed, visibleIds } from '../navigate.ts';
import type { StepList } from '../workflow.ts';

type Fault = Omit<Complaint, 'at'>;

export const STEP_FIELDS = [
  'status',
  'text',
  'json',
  'dir',
  'files',
  'exit_code',
  'error',
  'attempts',
  'metrics',
  'option',
  'note',
  'comments',
  'decided_by',
  'commit',
  'commits',
  'folder',
  'base',
  'changed',
  'items',
  'steps',
  'run',
];
export const RUN_FIELDS = ['id', 'workflow', 'status', 'error', 'started_at', 'trigger', 'slot', 'workspace'];
const NO_OUTPUTS: Fault = {
  rule: 'unknown-name',
  problem: 'A step has no field "outputs".',
  fix: 'Have it print JSON, and read its "json". Its files are under "files".',
};

/** Every name that an expression reads must be one that a run can give it. */
export function* referenceRules({ reader }: Compiled): Generator<Complaint> {
  for (const use of reader.uses) {
    for (const reference of use.references) {
      const fault = faultIn(reference, use, reader.declared);
      if (fault) yield { ...fault, at: use.at, elsewhere: use.elsewhere };
    }
  }
}

export function unknownStep(from: StepList, id: string): Fault | undefined {
  if (stepsNamed(from, id).length > 0) return undefined;
  return { rule: 'unknown-step', problem: `No step has the id "${id}".`, fix: suggest(id, visibleIds(from)) };
}

function faultIn([root, name, field]: Reference, use: Use, declared: Reader['declared']): Fault | undefined {
  switch (root) {
    case 'steps':
      if (field === 'outputs') return NO_OUTPUTS;
      return name === undefined
        ? undefined
        : (unknownStep(use.list, name) ?? unknown('A step has no field', field, STEP_FIELDS));
    case 'self':
      return use.self
        ? unknown('A step has no field', name, STEP_FIELDS)
        : misplaced('self', "in a step's checks and metrics, and in an option's set");
    case 'run':
      return unknown('"run" has no field', name, RUN_FIELDS);
    case 'inputs':
      return unknown('The workflow has no input', name, [...declared.inputs]);
    case 'vars': {
      // Only a warning: `has(vars.x)` may ask about a variable that nothing sets yet.
      const fault = declared.vars.has(name ?? '')
        ? undefined
        : unknown('Nothing sets the variable', name, [...declared.vars]);
      return fault && { ...fault, severity: 'warning' };
    }
    case 'event':
      return misplaced('event', 'under "on", and pass what a step needs as an input');
    case 'item':
      return loopsAround(use.list).includes('for_each') ? undefined : misplaced('item', 'in the steps of a for_each');
    default:
      return loopsAround(use.list).length > 0 ? undefined : misplaced('index', 'in the steps of a loop');
  }
}

function unknown(lead: string, name: string | undefined, known: string[]): Fault | undefined {
  if (name === undefined || known.includes(name)) return undefined;
  return { rule: 'unknown-name', problem: `${lead} "${name}".`, fix: suggest(name, known) };
}

function misplaced(name: string, where: string): Fault {
  return { rule: 'unknown-name', problem: `"${name}" means nothing here.`, fix: `Use it ${where}.` };
}

function loopsAround({ owner }: StepList): string[] {
  return owner ? [...(owner.loop ? [owner.loop.type] : []), ...loopsAround(owner.list)] : [];
}
