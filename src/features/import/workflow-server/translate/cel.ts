import { TEMPLATE_OPENING } from '../../../../core/expression/template.ts';
import type { Json } from '../../../../core/json/json.ts';
import type { Input } from '../../../../core/workflow/workflow.ts';
import { type Comparison, type Condition, PLACEHOLDER, rootOf } from '../model/source-workflow.ts';

/** What is known about a variable before a run. An unset variable is null, unless `mayBeAbsent` is set. */
export interface VariableFacts {
  type: Input['type'] | undefined;
  mayBeNull: boolean;
  /** Set if a condition distinguishes null from unset. The variable then does not exist until a step sets it. */
  mayBeAbsent: boolean;
}

export type KnownVariables = ReadonlyMap<string, VariableFacts>;

const NUMERAL = String.raw`^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$`;
const RESERVED =
  /^(in|true|false|null|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;

export function celLiteral(value: Json): string {
  const json = JSON.stringify(value);
  return typeof value === 'string' && !/['\\]/.test(json) ? `'${value}'` : json;
}

/** Reads a path, and gives `otherwise` where the source would find nothing. */
export function celPath(path: string, known: KnownVariables, otherwise = 'null'): string {
  const [root = '', ...fields] = path.split('.');
  if (fields.at(-1) === 'length') {
    const list = celPath(path.slice(0, -'.length'.length), known);
    return `(type(${list}) == list ? size(${list}) : ${otherwise})`;
  }
  const mayBeAbsent = known.get(root)?.mayBeAbsent ?? true;
  const start = mayBeAbsent ? optionalField(root) : RESERVED.test(root) ? `['${root}']` : `.${root}`;
  return `vars${start}${fields.map(optionalField).join('')}${mayBeAbsent || fields.length > 0 ? `.orValue(${otherwise})` : ''}`;
}

function optionalField(name: string): string {
  if (/^\d+$/.test(name)) return `[?${Number(name)}]`;
  return RESERVED.test(name) || /^\d/.test(name) ? `[?'${name}']` : `.?${name}`;
}

/**
 * Translates a condition to CEL. In the source, a missing value or one of another type is simply unequal, and the
 * result does the same.
 */
export function celCondition(condition: Condition, known: KnownVariables): string {
  if (condition.type === 'simple') return celComparison(condition, known);
  if (condition.type !== 'not') {
    const parts = condition.conditions.map((part) => celCondition(part, known));
    return condition.type === 'and'
      ? celAll(parts)
      : parts.map((part) => (part.includes(' && ') ? `(${part})` : part)).join(' || ') || 'false';
  }
  const inner = condition.condition;
  const opposite = inner.type === 'simple' && OPPOSITES[inner.operator];
  return opposite ? celComparison({ ...inner, operator: opposite }, known) : `!(${celCondition(inner, known)})`;
}

export function celAll(parts: string[]): string {
  return parts.map((part) => (parts.length > 1 && part.includes(' || ') ? `(${part})` : part)).join(' && ') || 'true';
}

const OPPOSITES: Partial<Record<Comparison['operator'], Comparison['operator']>> = {
  '==': '!=',
  '!=': '==',
  exists: 'notExists',
  notExists: 'exists',
};

function celComparison({ path, operator, value }: Comparison, known: KnownVariables): string {
  const subject = celPath(path, known);
  const variable = known.get(path);
  switch (operator) {
    case 'exists':
      return `${subject} != null`;
    case 'notExists':
      return `${subject} == null`;
    case 'truthy':
      return variable?.type === 'boolean' ? `${subject} == true` : `!(${subject} in [null, false, 0, ''])`;
    case '==':
    case '!=':
      if (value === undefined) return `${subject} ${operator} null`;
      return `${value === null ? celPath(path, known, 'dyn(false)') : subject} ${operator} ${celLiteral(value)}`;
    default: {
      const isNumeric = typeof value === 'number' || (typeof value === 'string' && new RegExp(NUMERAL).test(value));
      if (!isNumeric) return 'false';
      const bound = `${operator} ${Number(value)}`;
      if (variable?.type === 'number')
        return `${variable.mayBeNull ? `${subject} != null && ` : ''}${subject} ${bound}`;
      const isNumber = `type(${subject}) in [int, double] || type(${subject}) == string && ${subject}.matches(r'${NUMERAL}')`;
      return `(${isNumber}) && double(${subject}) ${bound}`;
    }
  }
}

/** Keeps text that happens to hold our `${{` from being read as an expression. */
export function escapeTemplate(text: string): string {
  return text.split(TEMPLATE_OPENING).join("${{ '${{' }}");
}

/** Text with `{name}` in it, as a template. A name that is no variable stays as it is written. */
export function celTemplate(text: string, known: KnownVariables): string {
  return escapeTemplate(text).replace(PLACEHOLDER, (whole, path: string) =>
    known.has(rootOf(path)) ? `\${{ ${celPath(path, known)} }}` : whole,
  );
}

export function celAsText(value: string): string {
  return `(type(${value}) == string ? ${value} : toJSON(${value}))`;
}

/** Text with `{name}` in it, as an expression for `set`. Text that is only one `{name}` keeps that value's type. */
export function celText(text: string, known: KnownVariables): string {
  const parts = text.split(PLACEHOLDER).flatMap((part, index, all) => {
    if (index % 2 === 0) return part ? [celLiteral(part)] : [];
    if (!known.has(rootOf(part))) return [celLiteral(`{${part}}`)];
    const value = celPath(part, known);
    return [all.length === 3 && text === `{${part}}` ? value : celAsText(value)];
  });
  return parts.join(' + ') || "''";
}
