import type { FailureCause } from '../../core/turns/trace.ts';

/** An error that ends a turn with a known cause. The engine adds the agent's name and advice on how to fix it. */
export class Failure extends Error {
  override readonly cause: FailureCause;
  readonly retryAfterMs: number | undefined;

  constructor(cause: FailureCause, message: string, retryAfterMs?: number) {
    super(message);
    this.cause = cause;
    this.retryAfterMs = retryAfterMs;
  }
}
