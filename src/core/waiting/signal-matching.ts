import type { ClockReading } from '../time/clock.ts';
import { deadlineOf, type WaitTiming } from './deadline.ts';

export interface OpenWait extends WaitTiming {
  run: string;
  path: string;
  /** The hash of its signal's name. Null if it waits only for a time. */
  key: string | null;
}

/** A signal that has been received, and that no wait has taken. */
export interface KeptSignal {
  run: string;
  key: string;
  item: string;
  at: number;
}

/**
 * Pairs signals with the waits that take them. Both lists are oldest first. Each signal ends one wait, in the run that
 * it was sent to or in a run below that one. `lineage` gives a run and its ancestors.
 */
export function matchSignals<W extends OpenWait, S extends KeptSignal>(
  waits: W[],
  signals: S[],
  lineage: (run: string) => string[],
  reading: ClockReading,
): [W, S][] {
  const open = new Set(waits);
  const pairs: [W, S][] = [];
  for (const signal of signals) {
    const wait = waits.find(
      (it) =>
        it.key === signal.key &&
        open.has(it) &&
        lineage(it.run).includes(signal.run) &&
        !(it.run === signal.run && isInAnotherItem(it.path, signal.item)) &&
        // A signal that came after the timeout is late, even if no process has recorded the timeout yet.
        (signal.at <= it.at || reading.now < deadlineOf(it, reading)),
    );
    if (!wait) continue;
    open.delete(wait);
    pairs.push([wait, signal]);
  }
  return pairs;
}

/** Whether a visit is in the same loop as the item whose paths start with `item`, and in a different item of it. */
function isInAnotherItem(path: string, item: string): boolean {
  return [...item.matchAll(/\[\d+\]/g)].some(
    ({ index, 0: place }) => path.startsWith(item.slice(0, index + 1)) && !path.startsWith(place, index),
  );
}
