import { tryParseJson } from '../../../../core/json/json.ts';
import type { Notes } from '../model/notes.ts';
import { type Action, rootOf, VARIABLE_PATH } from '../model/source-workflow.ts';
import { parseWhen, readGuard, readPath } from './conditions.ts';
import type { Entry } from './entry.ts';

/** A `set` with no target may give its assignment as text, such as `ready = true`. */
const ASSIGNMENT = /^([A-Za-z_]\w{0,99}) *= *([^\s=]+)$/;
const APPENDS = /\bappend(s|ed)?\b/i;

export function readAction(entry: Entry, notes: Notes): Action {
  entry.allowKeys('action target message value description condition when', notes);
  const type = entry.get('action').oneOf(['set', 'validate', 'message', 'log', 'emit']);
  const when = readGuard(entry, notes);
  const { at } = entry;
  const { value } = entry.get('value');
  const prose = entry.prose('message', 'description');

  const target = entry.prose('target');
  if (type === 'set' && !VARIABLE_PATH.test(target ?? '')) {
    const [, variable, given = ''] = ASSIGNMENT.exec(target ?? prose ?? '') ?? [];
    if (variable) return { type, variable, value: tryParseJson(given) ?? given, when, at };
    notes.add('no-effect', at, 'This "set" names no variable, so its words are only printed.');
  } else if (type === 'set') {
    const path = readPath(entry.get('target'));
    const variable = rootOf(path);
    if (path === variable && value !== undefined)
      return { type, variable, value, isAppended: APPENDS.test(prose ?? ''), when, at };
    const field = `Give it whole, with ${path} set${value === undefined ? '' : ` to ${JSON.stringify(value)}`}. `;
    return { type: 'derive', variable, how: `${path === variable ? '' : field}${prose ?? ''}`.trim(), when, at };
  }
  if (type === 'validate') {
    const text = [target, prose].filter(Boolean).join(': ') || 'The condition of this check holds.';
    // With no target, the condition is what is checked rather than when to check.
    if (!target) return { type, assertion: when, text, at };
    return { type, assertion: parseWhen(target, at), text, when, at };
  }
  const words = [target, prose, value === undefined ? undefined : JSON.stringify(value)];
  return { type: 'say', text: words.filter(Boolean).join(': '), when, at };
}
