import type { Answer } from '../../../../core/decisions/answers.ts';
import { fenced, fill } from '../../../../core/text/fill.ts';
import commentsSection from '../templates/comments.md?raw';

/** Ends a sentence that says how someone answered, with their note and their comments on lines. */
export function feedbackOf({ note, comments }: Answer): string {
  const ending = note ? `, with this note:\n\n${fenced(note)}` : '.';
  if (!comments) return ending;
  const records = comments.map(({ item: _, ...comment }) => JSON.stringify(comment)).join('\n');
  return `${ending}\n\n${fill(commentsSection, { comments: fenced(records) })}`;
}
