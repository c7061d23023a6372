import type { FailureCause } from '../../core/turns/trace.ts';

/** Ends a turn with a cause. The engine adds the agent's name and the way out. */
export class Failure extends Error {
  override readonly cause: FailureCause;
  readonly retryAfterMs: number | undefined;

  constructor(cause: FailureCause, message: string, retryAfterMs?: number) {
    super(message);
    this.cause = cause;
    this.retryAfterMs = retryAfterMs;
  }
}
