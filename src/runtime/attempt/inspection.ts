import type { Masker } from '../../core/masking/mask.ts';
import type { Visit } from '../../core/next/state.ts';
import type { InputFingerprint } from '../../core/runs/evidence.ts';
import type { AttemptResult } from '../../core/runs/run-events.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { newId } from '../../host/ids.ts';
import type { ActiveRun } from '../engine/active-run.ts';

/** The check that fails an attempt under `on_drift: fail`. */
export const DRIFT_CHECK = 'on_drift';

export interface Inspection {
  /** With whatever the inspector has added to the attempt's records. */
  result: AttemptResult;
  /** What is wrong with the data, if anything is and the step has asked to be stopped for it. */
  drift?: string | undefined;
}

/**
 * The engine's one hook. It is called before an attempt starts, while the inputs are still as the step will see
 * them, and what it gives back is called with the sealed result.
 */
export type Inspect = (
  run: ActiveRun,
  visit: Visit<TaskStep>,
  inputs: InputFingerprint[],
  masker: Masker,
) => Promise<(result: AttemptResult) => Promise<Inspection>>;

/** Gives an attempt's result its last word. */
export type Inspecting = (result: AttemptResult) => Promise<AttemptResult>;

export async function beginInspection(...attempt: Parameters<Inspect>): Promise<Inspecting> {
  const [{ state, runtime }, { step }] = attempt;
  if (state.created.purpose !== 'workflow') return async (result) => result;
  const inspect = await runtime.inspect(...attempt);
  return async (result) => verdictOn(step, await inspect(result));
}

/** Passes an attempt, fails it, or says what a person must be asked before anything uses its output. */
function verdictOn(step: TaskStep, { result, drift }: Inspection): AttemptResult {
  if (drift === undefined) return result;
  if (step.onDrift === 'ask') return { ...result, drift: { id: newId('d'), message: drift } };
  const checks = [...result.checks, { check: DRIFT_CHECK, passed: false, detail: drift }];
  const error = `Pulse found drift, and the step has "on_drift: fail". ${drift}`;
  return { ...result, checks, error, status: 'failed' };
}
