import type { Masker } from '../../core/masking/mask.ts';
import type { Visit } from '../../core/next/state.ts';
import type { InputFingerprint } from '../../core/runs/evidence.ts';
import { runsOwnSteps } from '../../core/runs/purpose.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/**
 * Receives an attempt's sealed result. It may add files to its records, fail it, or require a person's answer before
 * the output is used.
 */
export type Inspecting = (result: AttemptResult) => Promise<AttemptResult>;

/** Called before an attempt of a workflow's own step starts, while the inputs are still as the step will see them. */
export type Inspect = (
  run: ActiveRun,
  visit: Visit<TaskStep>,
  inputs: InputFingerprint[],
  masker: Masker,
) => Promise<Inspecting>;

export async function beginInspection(...attempt: Parameters<Inspect>): Promise<Inspecting> {
  const [{ state, runtime }] = attempt;
  const inspections: Inspecting[] = [];
  for (const { inspect } of runsOwnSteps(state.created) ? runtime.features : [])
    if (inspect) inspections.push(await inspect(...attempt));
  return async (sealed) => {
    let result = sealed;
    for (const inspection of inspections) result = await inspection(result);
    return result;
  };
}
