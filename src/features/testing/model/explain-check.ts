import { StepError } from '../../../core/errors.ts';
import {
  type Context,
  type Expression,
  ExpressionSyntaxError,
  evaluateCondition,
  parseExpression,
  STRING_LITERAL,
} from '../../../core/expression/expression.ts';
import type { Json } from '../../../core/json/json.ts';
import { spelledJson } from '../../../core/json/spelling.ts';
import { orElse } from '../../../core/next/command.ts';
import { truncate } from '../../../core/text/words.ts';
import type { Compiled } from '../../../core/workflow/compile/compile.ts';

const VALUE_CHARACTERS = 300;
const PIECE = new RegExp(`${STRING_LITERAL.source}|[([{}\\])]|&&|\\|\\||[=!<>]=|[<>]| in `, 'g');

/** The names of a workflow's inputs and variables, which an expression needs in order to be parsed. */
export function declaredNames(compiled: Compiled | undefined): Set<string> {
  const { inputs = [], vars = [] } = compiled?.reader.declared ?? {};
  return new Set([...inputs, ...vars]);
}

export function showValue(value: Json): string {
  return truncate(spelledJson(value), VALUE_CHARACTERS);
}

/** Why a check does not hold, with the values that it compared. Undefined if it holds. */
export function explainCheck(check: Expression, context: Context, declared: ReadonlySet<string>): string | undefined {
  const evaluated = (source: string): [Expression, Json] | undefined => {
    try {
      const expression = parseExpression(source, declared);
      return [expression, expression.evaluate(context)];
    } catch (error) {
      if (error instanceof StepError || error instanceof ExpressionSyntaxError) return undefined;
      throw error;
    }
  };
  return orElse(
    () => {
      if (evaluateCondition(check, context)) return undefined;
      const shown = operandsOf(check.source).flatMap((operand) => {
        const [expression, value] = evaluated(operand) ?? [];
        if (!expression?.references.length) return [];
        // A true or false operand, such as `text.contains('a')`, says less than the values that it read.
        return typeof value === 'boolean' ? expression.references.map((path) => pathText(path)) : [operand];
      });
      const values = [...new Set(shown)].flatMap((source) => {
        const [, value] = evaluated(source) ?? [];
        return value === undefined ? [] : `${source} is ${showValue(value)}`;
      });
      return [`Expected ${check.source}, but it is false.`, ...values].join('\n');
    },
    (cause) => cause,
  );
}

function pathText([root, ...keys]: string[]): string {
  return root + keys.map((key) => (/^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('');
}

/** Splits an expression at the comparisons and logical operators that are not inside brackets. */
function operandsOf(source: string): string[] {
  const operands: string[] = [];
  let [depth, from] = [0, 0];
  for (const { 0: piece, index } of source.matchAll(PIECE)) {
    if ('([{'.includes(piece)) depth++;
    else if (')]}'.includes(piece)) depth--;
    else if (depth === 0 && !/['"]$/.test(piece)) {
      operands.push(source.slice(from, index).trim());
      from = index + piece.length;
    }
  }
  return [...operands, source.slice(from).trim()];
}
