import type { ReviewCheck } from './checks.ts';

/** The words that the console, the terminal and a link's page all use, so that they cannot claim different things. */
export const RAN_ON: Record<ReviewCheck['ran_on'], string> = {
  this: 'on this content',
  earlier: 'on an earlier version',
  unknown: 'after the last agent; what it read was not recorded',
};

export type Difference = 'changed' | 'same' | 'elsewhere' | 'unavailable';

export const NO_DIFF: Record<Exclude<Difference, 'changed'>, string> = {
  same: 'Nothing has changed.',
  elsewhere:
    'The files read the same, but something else differs, such as a commit or a masked secret. Read all of it.',
  unavailable: 'The earlier version cannot be compared with this one. Read all of it.',
};

export function sinceTitle(wasSeenByCaller: boolean): string {
  return wasSeenByCaller ? 'Changes since you last saw it' : 'Changes since it was last reviewed';
}
