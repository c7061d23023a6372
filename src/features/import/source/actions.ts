import type { Notes } from '../notes.ts';
import { parseWhen, readCondition, readPath } from './conditions.ts';
import type { Entry } from './entry.ts';
import { type Action, allOf, rootOf } from './model.ts';

export function readAction(entry: Entry, notes: Notes): Action {
  entry.knows('action target message value description condition when', notes);
  const type = entry.get('action').oneOf(['set', 'validate', 'message', 'log', 'emit']);
  const when = allOf(readCondition(entry.get('condition'), notes), readCondition(entry.get('when'), notes));
  const { at } = entry;
  const { value } = entry.get('value');
  const prose = entry.prose('message', 'description');

  if (type === 'set') {
    const path = readPath(entry.get('target'));
    const variable = rootOf(path);
    if (path === variable && value !== undefined) return { type, variable, value, when, at };
    const field = `Give it whole, with ${path} set${value === undefined ? '' : ` to ${JSON.stringify(value)}`}. `;
    return { type: 'derive', variable, how: `${path === variable ? '' : field}${prose ?? ''}`.trim(), when, at };
  }
  const target = entry.prose('target');
  if (type === 'validate') {
    const text = [target, prose].filter(Boolean).join(': ') || 'The condition of this check holds.';
    // With no target, the condition is what is checked rather than when to check.
    if (!target) return { type, claim: when, text, when: undefined, at };
    return { type, claim: parseWhen(target, at), text, when, at };
  }
  const words = [target, prose, value === undefined ? undefined : JSON.stringify(value)];
  return { type: 'say', text: words.filter(Boolean).join(': '), when, at };
}
