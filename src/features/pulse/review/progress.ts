import { type Experience, type Learning, learningOf } from '../drift/judge/learning.ts';
import { LINE_COUNT } from '../rules/line-count.ts';
import type { Baseline } from './baseline.ts';
import type { StepAlarms } from './detections.ts';

/**
 * The learning progress of the step that has the least history. Each step counts by its longest history, so that one
 * new file or loop item does not put a workflow back to the start.
 */
export function learningIn(seen: StepAlarms[], baselines: Map<string, Baseline>): Learning | null {
  const byStep = new Map<string, Learning | undefined>();
  for (const { observation } of seen) {
    const { step, series } = observation;
    for (const [slot, { memory }] of Object.entries(baselines.get(series)?.memories ?? {})) {
      if (!slot.startsWith('value-drift ') && !slot.startsWith(`${LINE_COUNT} `)) continue;
      const learning = learningOf((memory as { experience: Experience }).experience);
      if (!byStep.has(step) || (learning?.runs ?? Infinity) > (byStep.get(step)?.runs ?? Infinity))
        byStep.set(step, learning);
    }
  }
  return [...byStep.values()].filter((learning) => learning !== undefined).sort((a, b) => a.runs - b.runs)[0] ?? null;
}
