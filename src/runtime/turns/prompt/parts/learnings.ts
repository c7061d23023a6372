import { fill } from '../../../../core/text/fill.ts';
import { count } from '../../../../core/text/words.ts';
import { learningEntry, withinBudget } from '../../../../core/turns/learnings.ts';
import { recallAll, retractedIds } from '../../../../host/store/records/memory.ts';
import type { PromptPart } from '../../kind.ts';
import section from '../templates/learnings.md?raw';

/** The newest learnings that nobody has retracted, each with its origin. */
export const learnings: PromptPart = async ({ runtime: { store }, origin: { workflow } }) => {
  const retracted = await retractedIds(store.db, workflow);
  const current = (await recallAll(store.db, 'learning', workflow)).filter(({ id }) => !retracted.has(id));
  const entries = withinBudget(current).map(learningEntry);
  const older = current.length - entries.length;
  if (older > 0) entries.push(`[${count(older, 'older learning')} left out, for size.]`);
  return entries.length > 0 ? fill(section, { learnings: entries.join('\n\n') }) : undefined;
};
