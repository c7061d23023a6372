import type { PurposeName } from '../../core/runs/purpose.ts';
import type { Runtime } from '../runtime.ts';

/**
 * Whether runs of this purpose are started often and pruned soon. Their workflow's stream can never be shortened, so it
 * records neither their start, nor their end, nor their removal.
 */
export function isShortLived({ features }: Runtime, { purpose }: { purpose: PurposeName }): boolean {
  return features.some(({ sideRuns }) => sideRuns?.some(({ name, keptForMs }) => name === purpose && keptForMs));
}
