import type { ASTNode } from '@marcbachmann/cel-js';

type Evaluate = (...args: unknown[]) => unknown;

/** Wraps the evaluation of a node. `around` receives a function that computes the node's original value. */
export function intercept(node: ASTNode, around: (evaluate: () => unknown) => unknown): void {
  let { evaluate } = node as ASTNode & { evaluate: Evaluate };
  const intercepted: Evaluate = (...args) => around(() => evaluate.apply(node, args));
  // At a node's first evaluation, the library assigns it a faster function. That assignment must replace the innermost
  // function, and not the wrappers.
  const replace = (quicker: Evaluate): void => {
    evaluate = quicker;
  };
  const set = Object.getOwnPropertyDescriptor(node, 'evaluate')?.set ?? replace;
  Object.defineProperty(node, 'evaluate', { configurable: true, get: () => intercepted, set });
}
