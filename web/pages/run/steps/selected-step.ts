import type { RunView, StepView } from '../../../api/types.ts';
import { NOTABLE } from './tree.ts';

/** The last of some visits to have the most important status, if any has a notable one. */
export function mostNotable(steps: StepView[]): StepView | undefined {
  return NOTABLE.map((each) => steps.findLast(({ status }) => status === each)).find(Boolean);
}

/** The visit to show. `asked` is a visit's path, a step's id or the path of a loop's item, and may be empty. */
export function selectedStep({ steps, status, failed_step }: RunView, asked: string): StepView | undefined {
  const named = steps.findLast((step) => step.path === asked || step.id === asked);
  if (named) return named;
  const inItem = steps.filter(({ path }) => path.startsWith(`${asked}/`));
  const candidates = inItem.length > 0 ? inItem : steps;
  const leaves = candidates.filter(({ kind }) => kind !== 'group');
  return (
    candidates.find(({ path }) => path === failed_step) ??
    (status === 'succeeded' && inItem.length === 0 ? undefined : mostNotable(leaves)) ??
    leaves.findLast(({ attempts }) => attempts > 0) ??
    candidates.at(-1)
  );
}
