import type { ASTNode } from '@marcbachmann/cel-js';
import { isObject, mapValues } from '../json/json.ts';
import { unspelled } from '../json/spelling.ts';
import { intercept } from './intercept.ts';

/** Functions that return an argument unchanged or format it as text, and so keep its spelling. */
const KEEP_SPELLING = new Set(['dyn', 'string', 'toJSON', 'has', 'bind', 'of', 'orValue']);

const plainCopies = new WeakMap<object, unknown>();

/**
 * Makes a node unwrap each `Spelled` operand that it computes with. A scalar written as `1.10` keeps that spelling only
 * while an expression just selects it, or puts it in a list or a map.
 */
export function computeWithPlainValues(node: ASTNode): void {
  const plain = node.op === '==' || node.op === '!=' || node.op === 'in' ? plainThroughout : unspelled;
  for (const operand of operandsOf(node)) intercept(operand, (evaluate) => plain(evaluate()));
}

function operandsOf(node: ASTNode): ASTNode[] {
  switch (node.op) {
    case 'value':
    case 'id':
    case 'list':
      return [];
    case 'map':
      return node.args.map(([key]) => key);
    case '!_':
    case '-_':
      return [node.args];
    case '.':
    case '.?':
    case '?:':
      return [node.args[0]];
    case 'call':
      return KEEP_SPELLING.has(node.args[0]) ? [] : node.args[1];
    case 'rcall': {
      const [name, receiver, args] = node.args;
      if (KEEP_SPELLING.has(name)) return [];
      return [receiver, ...(name === 'map' ? args.slice(0, -1) : args)];
    }
    default:
      return node.args;
  }
}

function plainThroughout(value: unknown): unknown {
  if (!Array.isArray(value) && !isObject(value)) return unspelled(value);
  if (!plainCopies.has(value)) plainCopies.set(value, plainCopy(value));
  return plainCopies.get(value);
}

function plainCopy(value: unknown[] | Record<string, unknown>): unknown {
  if (Array.isArray(value)) return value.map(plainThroughout);
  // A lazy map has no entries of its own, and copying it would read files.
  if (value instanceof Map && !Object.hasOwn(value, 'get'))
    return new Map([...value].map(([key, inner]) => [key, plainThroughout(inner)]));
  return value.constructor === Object ? mapValues(value, plainThroughout) : value;
}
