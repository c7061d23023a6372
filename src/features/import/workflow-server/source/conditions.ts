import type { Json } from '../../../../core/json/json.ts';
import { LIMITS } from '../../../../core/limits.ts';
import type { Notes, Origin } from '../model/notes.ts';
import { allOf, type Condition, OPERATORS, VARIABLE_PATH } from '../model/source-workflow.ts';
import type { Entry } from './entry.ts';

const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[=!]==?|[<>]=?|&&|\|\||-?\d+(?:\.\d+)?(?!\w)|\w[\w.-]*|\S/g;

/** Reads a condition in either of its forms: a YAML structure, or a `when` string. */
export function readCondition(entry: Entry, notes: Notes): Condition | undefined {
  return entry.given && requireCondition(entry, notes);
}

/** The combined condition of an entry that may have both `when` and `condition`. */
export function readGuard(owner: Entry, notes: Notes): Condition | undefined {
  return allOf(readCondition(owner.get('condition'), notes), readCondition(owner.get('when'), notes));
}

function requireCondition(entry: Entry, notes: Notes): Condition {
  if (typeof entry.value !== 'object') {
    const parsed = parseWhen(entry.text(), entry.at);
    if (parsed) return parsed;
    throw entry.invalid(`"${entry.text()}" is not a condition. Write one such as ready == true && count > 0.`);
  }
  const type = entry.get('type').oneOf(['simple', 'and', 'or', 'not']);
  if (type === 'not') {
    return {
      type,
      condition: requireCondition(entry.allowKeys('type description condition', notes).get('condition'), notes),
    };
  }
  if (type !== 'simple') {
    const parts = entry.allowKeys('type description conditions', notes).get('conditions').items();
    if (parts.length === 0) throw entry.invalid(`An "${type}" condition needs a list under "conditions".`);
    return { type, conditions: parts.map((part) => requireCondition(part, notes)) };
  }
  entry.allowKeys('type description variable operator value', notes);
  const path = readPath(entry.get('variable'));
  return {
    type,
    path,
    operator: entry.get('operator').oneOf(OPERATORS),
    value: entry.get('value').value,
    at: entry.at,
  };
}

export function readPath(entry: Entry): string {
  const path = entry.text();
  if (VARIABLE_PATH.test(path)) return path;
  throw entry.invalid(`"${path}" is not the name of a variable. Use up to 100 letters, digits and "_".`);
}

/** Undefined for text that is not in the `when` language, such as prose. */
export function parseWhen(text: string, at: Origin): Condition | undefined {
  const tokens: string[] = text.length > LIMITS.expressionBytes ? [] : (text.match(TOKEN) ?? []);
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  const chain = (type: 'and' | 'or', part: () => Condition | undefined): Condition | undefined => {
    const parts = [part()];
    while (take(type === 'and' ? '&&' : '||')) parts.push(part());
    if (!parts.every((condition) => condition !== undefined)) return undefined;
    return parts.length > 1 ? { type, conditions: parts } : parts[0];
  };
  const either = (depth: number): Condition | undefined => chain('or', () => chain('and', () => unary(depth)));
  const unary = (depth: number): Condition | undefined => {
    if (depth > LIMITS.yamlDepth) return undefined;
    if (take('!')) {
      const condition = unary(depth + 1);
      return condition && { type: 'not', condition };
    }
    if (!take('(')) return comparison(tokens, at);
    const inner = either(depth + 1);
    return take(')') ? inner : undefined;
  };

  const condition = either(0);
  return tokens.length === 0 ? condition : undefined;
}

function comparison(tokens: string[], at: Origin): Condition | undefined {
  const path = tokens.shift() ?? '';
  // `true` is an empty `and`, and `false` is an empty `or`.
  if (path === 'true' || path === 'false') return { type: path === 'true' ? 'and' : 'or', conditions: [] };
  if (!VARIABLE_PATH.test(path)) return undefined;
  const operator = OPERATORS.find((known) => known === tokens[0]?.slice(0, 2));
  if (!operator) return { type: 'simple', path, operator: 'truthy', at };
  const [, token = ''] = tokens.splice(0, 2);
  const value = literal(token);
  return value === undefined ? undefined : { type: 'simple', path, operator, value, isBareWord: value === token, at };
}

/** A bare word is text, and never another variable. */
function literal(token: string): Json | undefined {
  if (/^["'].+/s.test(token)) return token.slice(1, -1).replace(/\\(.)/g, '$1');
  if (/^-?\d+(\.\d+)?$/.test(token)) return Number(token);
  if (/^(true|false|null)$/.test(token)) return JSON.parse(token);
  return /^\w/.test(token) ? token : undefined;
}
