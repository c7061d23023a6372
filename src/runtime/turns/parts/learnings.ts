import { isoTime } from '../../../core/clock.ts';
import { fenced, fill } from '../../../core/fill.ts';
import type { Learning } from '../../../core/journal/memory.ts';
import { LIMITS } from '../../../core/limits.ts';
import { count } from '../../../core/words.ts';
import { recallAll, retractedIds } from '../../../host/store/memory.ts';
import type { PromptPart } from '../kind.ts';
import section from '../prompts/learnings.md?raw';

/** The newest learnings that nobody has retracted, each with its origin. */
export const learnings: PromptPart = async ({ runtime: { store }, origin: { workflow } }) => {
  const retracted = await retractedIds(store.db, workflow);
  const standing = (await recallAll(store.db, 'learning', workflow)).filter(({ id }) => !retracted.has(id));
  const entries = withinBudget(standing).map(entryFor);
  const older = standing.length - entries.length;
  if (older > 0) entries.push(`[${count(older, 'older learning')} left out, for size.]`);
  return entries.length > 0 ? fill(section, { learnings: entries.join('\n\n') }) : undefined;
};

/** Of learnings that are listed newest first, those that a prompt has room for. */
export function withinBudget(standing: Learning[]): Learning[] {
  let room = LIMITS.learningsBytes;
  const firstOut = standing.findIndex((learning) => {
    room -= Buffer.byteLength(entryFor(learning));
    return room < 0;
  });
  return firstOut < 0 ? standing : standing.slice(0, firstOut);
}

function entryFor({ id, text, origin, at, by }: Learning): string {
  const day = isoTime(at).slice(0, 10);
  return `${id}, by the agent "${by.name}" at "${origin.address}" in ${origin.run}, ${day}:\n${fenced(text)}`;
}
