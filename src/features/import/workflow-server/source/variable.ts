import type { Variable } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';
import { readName } from './ids.ts';

/** A workflow's or an activity's variable, which has a `name`, or a routine's output, which has an `id`. */
export function readVariable(entry: Entry, nameKey: 'name' | 'id'): Variable {
  return {
    name: readName(entry.get(nameKey).text(), entry),
    type: entry.get('type').oneOf(['string', 'number', 'boolean', 'array', 'object']),
    description: entry.prose('description'),
    initial: entry.get('defaultValue').value,
    values: entry
      .get('values')
      .items()
      .map(({ value }) => value ?? null),
    isRequired: entry.get('required').flag(),
    at: entry.at,
  };
}
