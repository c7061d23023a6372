import type { Compiled } from '../compile.ts';
import { isTask } from '../workflow.ts';
import type { Complaint, Place } from '../yaml-file.ts';

/** Keys of the format that the engine does not act on. Whoever writes one must not go away believing that it does. */
export function* inertKeyRules({ workflow }: Compiled): Generator<Complaint> {
  for (const step of workflow.all.values()) {
    if (!isTask(step) || step.onDrift === 'report') continue;
    const fix = 'State what the data must look like under "expect".';
    yield inert([...step.at, 'on_drift'], 'This version does not compare runs, so drift will not stop this one.', fix);
  }
}

function inert(at: Place, problem: string, fix: string): Complaint {
  return { at, onKey: true, severity: 'warning', rule: 'not-in-effect', problem, fix };
}
