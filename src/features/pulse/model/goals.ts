import { isTask } from '../../../core/workflow/step-kinds.ts';
import type { Workflow } from '../../../core/workflow/workflow.ts';

/** What a workflow gives to judge its results by. */
export interface Goals {
  hasMetric: boolean;
  hasOutcome: boolean;
}

export function goalsOf(workflow: Workflow | undefined): Goals {
  const metrics = [...(workflow?.all.values() ?? [])].filter(isTask).flatMap((step) => Object.values(step.metrics));
  return {
    hasMetric: metrics.some(({ goal }) => goal !== undefined),
    hasOutcome: workflow?.outcomes.some(({ check, consent }) => check ?? consent) === true,
  };
}

declare module '../../../host/project/workflows/workflow-cache.ts' {
  interface Listing {
    goals: Goals;
  }
}
