import type { ASTNode } from '@marcbachmann/cel-js';

type Evaluate = (...args: unknown[]) => unknown;

/** Has a node's value go through `around`, which is given the way to work it out. */
export function intercept(node: ASTNode, around: (evaluate: () => unknown) => unknown): void {
  let { evaluate } = node as ASTNode & { evaluate: Evaluate };
  const intercepted: Evaluate = (...args) => around(() => evaluate.apply(node, args));
  // The library swaps in a quicker function at a node's first evaluation. That goes to the innermost interceptor.
  const replace = (quicker: Evaluate): void => {
    evaluate = quicker;
  };
  const set = Object.getOwnPropertyDescriptor(node, 'evaluate')?.set ?? replace;
  Object.defineProperty(node, 'evaluate', { configurable: true, get: () => intercepted, set });
}
