import type { Step, Workflow } from './workflow.ts';

/** Whether any expression of the workflow names a step's `json`, directly or through a group or a loop's item. */
export function isJsonRead({ all, outputs, outcomes }: Workflow, { id }: Step): boolean {
  const readers = [...all.values(), ...Object.values(outputs), ...outcomes.flatMap(({ when, check }) => [when, check])];
  return readers
    .flatMap((reader) => reader?.references ?? [])
    .some((path) => path.some((name, at) => name === 'steps' && path[at + 1] === id && path[at + 2] === 'json'));
}
