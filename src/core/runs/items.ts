import type { Json } from '../json/json.ts';
import { spelledJson } from '../json/spelling.ts';
import { truncateMiddle } from '../text/words.ts';

/** How an item of an independent loop ended. `rejected` is set if the answer to a gate stopped it. */
export interface ItemResult {
  status: 'succeeded' | 'failed' | 'stopped';
  error: string | null;
  rejected?: true;
}

/** `pending` is an item that has not begun. */
export type ItemStatus = ItemResult['status'] | 'pending' | 'running' | 'waiting' | 'cancelled';

/** The words that a summary counts items by, in the order that it gives them. */
export const ITEM_LABELS = [
  'succeeded',
  'rejected',
  'stopped',
  'failed',
  'cancelled',
  'waiting',
  'running',
  'pending',
] as const;

export type ItemLabel = (typeof ITEM_LABELS)[number];

type Counted = { status: ItemStatus; rejected?: boolean };

const ITEM_CHARACTERS = 80;

export function labelOf({ status, rejected }: Counted): ItemLabel {
  return rejected ? 'rejected' : status;
}

export function countItems(items: Counted[]): Record<ItemLabel, number> {
  const counts = Object.fromEntries(ITEM_LABELS.map((label) => [label, 0])) as Record<ItemLabel, number>;
  for (const item of items) counts[labelOf(item)]++;
  return counts;
}

/** A line such as "37 succeeded, 2 rejected, 1 failed". */
export function sumUp(items: Counted[]): string {
  const counts = countItems(items);
  return (
    ITEM_LABELS.flatMap((label) => (counts[label] > 0 ? `${counts[label]} ${label}` : [])).join(', ') || 'no items'
  );
}

/** The start of an item's value, as JSON. Mask the value first, because a secret that is cut short is not recognised. */
export function showItem(value: Json): string {
  return truncateMiddle(spelledJson(value), ITEM_CHARACTERS);
}
