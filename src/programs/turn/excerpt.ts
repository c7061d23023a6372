import { count } from '../../core/text/words.ts';

/** How far a cut may move so that it falls between words. */
const SLACK = 500;

/** The start and the end of a long text. It is cut between words, since half a secret would not be masked. */
export function excerpt(text: string, chars: number, droppedBefore = 0): string {
  if (text.length <= chars) return text;
  const half = Math.floor(chars / 2);
  const head = text.slice(0, half - SLACK) + text.slice(half - SLACK, half).replace(/\S*$/, '');
  const tail = text.slice(-half, SLACK - half).replace(/^\S*/, '') + text.slice(SLACK - half);
  return `${head}\n[${count(droppedBefore + text.length - head.length - tail.length, 'character')} left out]\n${tail}`;
}
