import type { RunView, StepView } from '../../api/types.ts';
import { addressOf } from '../../lib/core.ts';
import { mostNotable } from '../run/steps/selected-step.ts';

/** What a run did at one step, over all its visits. */
export interface Passage {
  /** The visit that matters most: the run's failure, or one with a notable status, or else the last that ran. */
  visit: StepView;
  /** How many visits have each status. */
  statuses: Map<string, number>;
  /** How often each option was chosen. A `goto` step's jumps are counted under null. */
  routes: Map<string | null, number>;
}

/** By the step's address. A step that the run has not reached has no entry. */
export type RunPath = Map<string, Passage>;

export function runPathOf({ id, steps, decisions, failed_step }: RunView): RunPath {
  const visits = new Map<string, StepView[]>();
  for (const step of steps) visits.get(addressOf(step.path))?.push(step) ?? visits.set(addressOf(step.path), [step]);
  const answers = decisions.filter(({ run, kind, option }) => run === id && kind === 'checkpoint' && option !== null);
  return new Map(
    [...visits].map(([address, all]) => {
      const failure = all.find(({ path }) => path === failed_step);
      const last = all.findLast(({ status }) => status !== 'skipped') ?? (all[0] as StepView);
      const chosen = answers.flatMap(({ path, option }) => (addressOf(path ?? '') === address ? [option] : []));
      const jumps = all.flatMap(({ kind, jumped_to }) => (kind === 'goto' && jumped_to ? [null] : []));
      const passage = {
        visit: failure ?? mostNotable(all) ?? last,
        statuses: tally(all.map(({ status }) => status)),
        routes: tally([...chosen, ...jumps]),
      };
      return [address, passage];
    }),
  );
}

function tally<T>(values: T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}
