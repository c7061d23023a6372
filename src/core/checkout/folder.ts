import { sha256 } from '../hash.ts';
import { type RunCreated, topRunOf } from '../runs/run-events.ts';

export const CHECKOUTS_FOLDER = 'checkouts';

/**
 * The working tree of one visit to a `checkout` step, as a path under `.countersign/runs/`. It is in the top-level
 * run's folder, so that a parent can go on using the tree of a child run that has ended.
 */
export function checkoutDir(created: RunCreated, visit: { path: string; step: { id: string } }): string {
  const name = `${visit.step.id}-${sha256(`${created.run} ${visit.path}`).slice(0, 10)}`;
  return `${topRunOf(created)}/${CHECKOUTS_FOLDER}/${name}`;
}

/** The same folder as a path from the project's root, which is how a decision names it. */
export function checkoutPath(...visit: Parameters<typeof checkoutDir>): string {
  return `.countersign/runs/${checkoutDir(...visit)}`;
}

/** Whether a path from the project's root is in the working tree of any `checkout` step. */
export function isInCheckout(path: string): boolean {
  return new RegExp(`^\\.countersign/runs/[^/]+/${CHECKOUTS_FOLDER}/`).test(path);
}
