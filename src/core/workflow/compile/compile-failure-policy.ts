import { parseDuration } from '../../time/duration.ts';
import type { StepSpec } from '../schema/step-schema.ts';
import type { FailurePolicy } from '../workflow.ts';

export function compileFailurePolicy(spec: Pick<StepSpec<'run'>, 'retry' | 'on_error'>): FailurePolicy {
  const retry = typeof spec.retry === 'object' ? spec.retry : { attempts: spec.retry ?? 1 };
  return {
    retry: { attempts: retry.attempts, delayMs: parseDuration(retry.delay ?? '') ?? 0 },
    continueOnError: spec.on_error === 'continue',
  };
}
