import type { ASTNode } from '@marcbachmann/cel-js';
import { isObject, mapValues } from '../json/json.ts';
import { unspelled } from '../json/spelling.ts';
import { intercept } from './intercept.ts';

/** Functions that hand an argument on, or write it as text. */
const KEEP_SPELLING = new Set(['dyn', 'string', 'toJSON', 'has', 'bind', 'of', 'orValue']);

const plainCopies = new WeakMap<object, unknown>();

/**
 * A scalar typed as `1.10` keeps that spelling while an expression only picks it out or puts it in a list or a map.
 * This has a node take the plain value of each operand that it computes with.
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
