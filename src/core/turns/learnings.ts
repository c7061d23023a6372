import { LIMITS } from '../limits.ts';
import { fenced } from '../text/fill.ts';
import { isoTime } from '../time/clock.ts';
import type { Learning } from './memory.ts';

/** The newest learnings that fit in a prompt. The list must be sorted newest first. */
export function withinBudget(learnings: Learning[]): Learning[] {
  let room = LIMITS.learningsBytes;
  const firstOut = learnings.findIndex((learning) => {
    room -= Buffer.byteLength(learningEntry(learning));
    return room < 0;
  });
  return firstOut < 0 ? learnings : learnings.slice(0, firstOut);
}

/** Formats a learning for a prompt. */
export function learningEntry({ id, text, origin, at, by }: Learning): string {
  const day = isoTime(at).slice(0, 10);
  return `${id}, by the agent "${by.name}" at "${origin.address}" in ${origin.run}, ${day}:\n${fenced(text)}`;
}
