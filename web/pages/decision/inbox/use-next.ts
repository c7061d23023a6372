import { useLocation } from 'wouter';
import { useCanAnswer, useList } from '../../../api/queries.ts';
import type { DecisionView } from '../../../api/types.ts';
import { links } from '../../../lib/links.ts';

/**
 * The decisions that the reader has moved on from in this tab, in that order. A position in the list would not do,
 * because the list is reordered whenever a timer starts.
 */
const passed: string[] = [];

interface Queue {
  /** How many decisions wait for the reader, besides the current one. Undefined until that is known. */
  others: number | undefined;
  /** Opens the most urgent decision that has not been skipped, or else the one that was skipped longest ago. */
  next: (() => void) | undefined;
  previous: (() => void) | undefined;
}

export function useNext(current?: string): Queue {
  const [, navigate] = useLocation();
  const url = `/api/decisions?limit=1000${useCanAnswer() ? '&mine=true' : ''}`;
  const { data } = useList<DecisionView>(url, ({ decision }) => decision !== null);
  const others = data?.map(({ id }) => id).filter((id) => id !== current);
  const skipped = passed.filter((id) => others?.includes(id));
  // From a list, the reader starts again with the most urgent.
  const next = current ? (others?.find((id) => !passed.includes(id)) ?? skipped[0]) : others?.[0];
  const previous = skipped.at(-1);
  const open = (id: string, isForward: boolean): void => {
    const kept = current ? passed.filter((other) => other !== id && other !== current) : [];
    passed.splice(0, passed.length, ...kept, ...(current && isForward ? [current] : []));
    navigate(links.decision(id));
  };
  return {
    others: others?.length,
    next: next === undefined ? undefined : () => open(next, true),
    previous: previous === undefined ? undefined : () => open(previous, false),
  };
}
