import type { ASTNode, ParseResult } from '@marcbachmann/cel-js';
import { messageOf, StepError } from '../errors.ts';
import { type Json, typeName } from '../json/json.ts';
import { unspelled } from '../json/spelling.ts';
import { LIMITS } from '../limits.ts';
import { formatBytes, truncate } from '../text/words.ts';
import { celEnvironment, fromCel, LINEAR_MATCHES, ROOTS, setSignalUrl } from './cel.ts';
import { chargeForNode, withCostLimit } from './cost.ts';
import { computeWithPlainValues } from './operands.ts';

/** The values that an expression can read. When a lookup fails for a known reason, the reason is added to `misses`. */
export interface Context {
  values: Map<string, unknown>;
  misses: string[];
  signalUrl?(name: string): string;
  /** Changes each expression's result, given what it read. A prompt marks untrusted text this way. */
  present?(value: Json, references: Reference[]): Json;
}

/** A chain of names that an expression reads, such as `['steps', 'fetch', 'json']`. */
export type Reference = string[];

/** Anything in a definition that gets its value during a run. */
export interface Computed {
  readonly references: Reference[];
  /** Throws a `StepError` if a value is missing. A missing value is never treated as false, null or empty. */
  evaluate(context: Context): Json;
}

export interface Expression extends Computed {
  readonly source: string;
  /** For each comparison or difference of two steps' values, the ids of those steps. */
  readonly comparedSteps: string[][];
}

export class ExpressionSyntaxError extends Error {}

/** A CEL string literal in any of its quotings. */
export const STRING_LITERAL =
  /\b[rR](?:'[^'\n]*'|"[^"\n]*")|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;

const STRING_OR_NAME = new RegExp(`${STRING_LITERAL.source}|\\b(steps|inputs|vars|metrics)(\\.\\??)([\\w-]+)`, 'g');
const PLACEHOLDER = '__name';
const MAX_NAME_LENGTH = 100;
const COMPARISONS = new Set(['<', '<=', '>', '>=', '==', '!=', '-', '/']);
const BINDING_MACROS = new Set(['all', 'exists', 'exists_one', 'filter', 'map']);

/**
 * `declared` has the names of the inputs and variables. They tell a name such as `vars.max-age` from a subtraction such
 * as `vars.count-1`.
 */
export function parseExpression(source: string, declared: ReadonlySet<string>): Expression {
  if (source.length > LIMITS.expressionBytes) {
    throw new ExpressionSyntaxError(`it is longer than ${formatBytes(LIMITS.expressionBytes)}`);
  }
  const { program, references, comparedSteps } = compile(source, declared);
  return {
    source,
    references,
    comparedSteps,
    evaluate(context) {
      context.misses.length = 0;
      setSignalUrl(context.signalUrl);
      try {
        const value = withCostLimit(() => fromCel(program(context.values)));
        return context.present ? context.present(value, references) : value;
      } catch (error) {
        const cause = context.misses.at(-1) ?? summaryOf(error);
        throw new StepError(`Cannot evaluate "${truncate(source, 120)}": ${cause}.`);
      }
    },
  };
}

export function literal(value: Json): Computed {
  return { references: [], evaluate: () => value };
}

/** A context with no values in it, for expressions that read nothing from a run. */
export const EMPTY_CONTEXT: Context = { values: new Map(), misses: [] };

/** The value of something that reads nothing from a run. Undefined if it does, or if it cannot be evaluated. */
export function constantOf(computed: Computed | undefined): Json | undefined {
  if (!computed || computed.references.length > 0) return undefined;
  try {
    return computed.evaluate(EMPTY_CONTEXT);
  } catch (error) {
    if (error instanceof StepError) return undefined;
    throw error;
  }
}

export function evaluateCondition(condition: Expression, context: Context): boolean {
  const value = unspelled(condition.evaluate(context));
  if (typeof value === 'boolean') return value;
  throw new StepError(`"${truncate(condition.source, 120)}" must be true or false, but is ${typeName(value)}.`);
}

function compile(
  source: string,
  declared: ReadonlySet<string>,
): { program: ParseResult; references: Reference[]; comparedSteps: string[][] } {
  // CEL has no hyphens in names. Parse a placeholder in place of each name, then put it back in the tree.
  const names = new Map<string, string>();
  const parsable = source.replace(STRING_OR_NAME, (match, root?: string, dot = '', typed = '') => {
    const name = root && nameIn(typed, root, declared);
    if (!name) return match;
    const placeholder = `${PLACEHOLDER}${names.size}`;
    names.set(placeholder, name);
    return `${root}${dot}${placeholder}${typed.slice(name.length)}`;
  });
  try {
    const program = celEnvironment().parse(parsable);
    const references: Reference[] = [];
    const growing = new Set<ASTNode>();
    walk(program.ast, (node) => {
      if (node.op === '+' || node.op === 'call' || node.op === 'rcall') growing.add(node);
      if (node.op === 'rcall' && (BINDING_MACROS.has(node.args[0]) || node.args[0] === 'bind'))
        for (const body of node.args[2]) growing.add(body);
      if (node.op === '.' || node.op === '.?') node.args[1] = names.get(node.args[1]) ?? node.args[1];
      if ((node.op === 'call' || node.op === 'rcall') && node.args[0] === 'matches') node.args[0] = LINEAR_MATCHES;
      if (node.op === '?:') node.args.splice(1, 2, untyped(node.args[1]), untyped(node.args[2]));
      return true;
    });
    collectReferences(program.ast, ROOTS, references);
    const { error } = program.check();
    if (error) throw error;
    for (const node of growing) chargeForNode(node);
    walk(program.ast, (node) => {
      computeWithPlainValues(node);
      return true;
    });
    return { program, references, comparedSteps: comparedStepsIn(program.ast) };
  } catch (error) {
    throw new ExpressionSyntaxError(summaryOf(error));
  }
}

/** Finds the name at the start of text such as `max-age-1`. Whatever follows the name is a subtraction. */
function nameIn(typed: string, root: string, declared: ReadonlySet<string>): string | undefined {
  if (root === 'steps') return typed;
  if (root === 'metrics') return /^\w+(-[A-Za-z]\w*)*/.exec(typed)?.[0];
  for (let end = Math.min(typed.length, MAX_NAME_LENGTH); end > 0; end--) {
    if ((typed[end] ?? '-') === '-' && declared.has(typed.slice(0, end))) return typed.slice(0, end);
  }
  return undefined;
}

/**
 * Wraps a branch in `dyn()`. Otherwise the library refuses `a ? 'text' : null`, whose branches have different types.
 */
function untyped(branch: ASTNode): ASTNode {
  const { ast } = celEnvironment().parse('dyn(0)');
  if (ast.op === 'call') ast.args[1][0] = branch;
  return ast;
}

function collectReferences(ast: unknown, roots: readonly string[], references: Reference[]): void {
  walk(ast, (node) => {
    const chain = chainOf(node);
    if (chain && roots.includes(chain[0] ?? '')) references.push(chain);
    if (node.op !== 'rcall' || !BINDING_MACROS.has(node.args[0])) return !chain;
    // In `list.map(item, …)`, `item` is the macro's variable, and not a reference to a loop's item.
    const [, list, [bound, ...body]] = node.args;
    collectReferences(list, roots, references);
    collectReferences(
      body,
      roots.filter((root) => root !== bound?.args),
      references,
    );
    return false;
  });
}

function comparedStepsIn(ast: ASTNode): string[][] {
  const compared: string[][] = [];
  walk(ast, (node) => {
    if (!COMPARISONS.has(node.op)) return true;
    const references: Reference[] = [];
    collectReferences(node.args, ['steps'], references);
    const ids = new Set(references.flatMap(([, id]) => id ?? []));
    if (ids.size > 1) compared.push([...ids]);
    return false;
  });
  return compared;
}

function chainOf(node: ASTNode): Reference | undefined {
  if (node.op === 'id') return [node.args];
  if (node.op !== '.' && node.op !== '.?' && node.op !== '[]' && node.op !== '[?]') return undefined;
  const [owner, key] = node.args;
  const name = typeof key === 'string' ? key : key.op === 'value' ? key.args : undefined;
  const chain = typeof name === 'string' ? chainOf(owner) : undefined;
  return chain && [...chain, String(name)];
}

/** Visits each node, and descends into its children if `enter` returns true. */
function walk(value: unknown, enter: (node: ASTNode) => boolean): void {
  if (Array.isArray(value)) for (const inner of value) walk(inner, enter);
  else if (typeof value === 'object' && value !== null && 'op' in value && enter(value as ASTNode)) {
    walk((value as ASTNode).args, enter);
  }
}

function summaryOf(error: unknown): string {
  const [line = ''] = messageOf(error).split('\n');
  const summary = line
    .replace(LINEAR_MATCHES, 'matches')
    .replace(/dyn<(\w+)>/g, '$1')
    .replace(
      /cannot convert to (int|double)$/,
      "$&. If it is a step's text, trim() the newline off, or read the step's json",
    );
  return truncate(summary.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase()).replace(/\.$/, ''), 300);
}
