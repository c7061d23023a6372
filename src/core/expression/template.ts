import { isObject, type Json, mapValues } from '../json/json.ts';
import { textOf } from '../json/spelling.ts';
import {
  type Computed,
  type Context,
  type Expression,
  ExpressionSyntaxError,
  literal,
  parseExpression,
  STRING_LITERAL,
} from './expression.ts';

export const TEMPLATE_OPENING = '${{';

const STRING_OR_BRACE = new RegExp(`${STRING_LITERAL.source}|[{}]`, 'g');

/** A syntax error in a template. `offset` is the position of the `${{` that it belongs to. */
export class TemplateSyntaxError extends ExpressionSyntaxError {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/**
 * Parses text that may have `${{ }}` in it. Text that is a single expression keeps the type of that expression.
 * Inserted values are not parsed again, so they may safely contain `${{ }}`.
 */
export function parseTemplate(
  text: string,
  declared: ReadonlySet<string>,
  onExpression?: (expression: Expression, offset: number) => void,
): Computed {
  const parts: (string | Expression)[] = [];
  let from = 0;
  for (let open = text.indexOf(TEMPLATE_OPENING); open >= 0; open = text.indexOf(TEMPLATE_OPENING, from)) {
    const close = closingBraces(text, open);
    if (open > from) parts.push(text.slice(from, open));
    try {
      const expression = parseExpression(text.slice(open + TEMPLATE_OPENING.length, close).trim(), declared);
      parts.push(expression);
      onExpression?.(expression, open);
    } catch (error) {
      throw error instanceof ExpressionSyntaxError ? new TemplateSyntaxError(error.message, open) : error;
    }
    from = close + 2;
  }
  if (from === 0) return literal(text);
  if (from < text.length) parts.push(text.slice(from));
  const [only] = parts;
  if (parts.length === 1 && typeof only === 'object') return only;
  return {
    references: parts.flatMap((part) => (typeof part === 'string' ? [] : part.references)),
    evaluate: (context) => parts.map((part) => (typeof part === 'string' ? part : render(part, context))).join(''),
  };
}

/** Parses any YAML value, treating each string in it as a template. */
export function parseValue(value: Json, declared: ReadonlySet<string>): Computed {
  if (typeof value === 'string') return parseTemplate(value, declared);
  if (Array.isArray(value)) {
    const items = value.map((item) => parseValue(item, declared));
    return {
      references: items.flatMap((item) => item.references),
      evaluate: (context) => items.map((item) => item.evaluate(context)),
    };
  }
  if (!isObject(value)) return literal(value);
  const fields = mapValues(value, (field) => parseValue(field, declared));
  return {
    references: Object.values(fields).flatMap((field) => field.references),
    evaluate: (context) => evaluateAll(fields, context),
  };
}

export function evaluateAll(fields: Record<string, Computed>, context: Context): Record<string, Json> {
  return mapValues(fields, (field) => field.evaluate(context));
}

export function render(value: Computed, context: Context): string {
  return textOf(value.evaluate(context));
}

/** Removes a `${{ }}` that surrounds the whole text. People often write one where a bare expression is expected. */
export function unwrap(text: string): string {
  const trimmed = text.trim();
  const wrapped = trimmed.startsWith(TEMPLATE_OPENING) && closingBraces(trimmed, 0) === trimmed.length - 2;
  return wrapped ? trimmed.slice(TEMPLATE_OPENING.length, -2).trim() : trimmed;
}

/** Finds the `}}` that ends an expression, passing over those in its strings and map literals. */
function closingBraces(text: string, open: number): number {
  let depth = 0;
  STRING_OR_BRACE.lastIndex = open + TEMPLATE_OPENING.length;
  for (let token = STRING_OR_BRACE.exec(text); token; token = STRING_OR_BRACE.exec(text)) {
    if (token[0] === '{') depth++;
    else if (token[0] === '}' && depth > 0) depth--;
    else if (token[0] === '}' && text[token.index + 1] === '}') return token.index;
  }
  throw new TemplateSyntaxError('it is never closed with }}', open);
}
