import { contentOf, type Decision } from '../../core/decisions/decision.ts';
import { checksOf, type ReviewCheck } from '../../core/review/checks.ts';
import { eventsMentioning } from '../../host/store/lists/around-decision.ts';
import type { App } from '../app.ts';

/** The checks that ran on what a decision reviews. In a loop, only the events of its own item are read. */
export async function contentChecks({ store }: App, decision: Decision, rounds: Decision[]): Promise<ReviewCheck[]> {
  const { id, run, path } = decision;
  const content = contentOf(decision);
  if (run === null || path === null || content.length === 0) return [];
  const item = path.slice(0, path.indexOf(']') + 1);
  const reviewed = content.flatMap((it) => (it.type === 'step' && it.visit) || []);
  const texts = item ? [item, ...reviewed] : ['"attempt.', '"content.observed"', '"loop.listed"'];
  return checksOf(decision, rounds, await eventsMentioning(store.db, run, [id, ...texts]));
}
